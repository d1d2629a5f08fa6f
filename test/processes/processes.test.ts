import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { endFamily } from '../../src/processes/family';
import { identify, isAlive } from '../../src/processes/table';
import { afterTest, scratchFolder, write } from '../support/scratch';

describe('processes', () => {
  it('are not ended for having a pid that an earlier one had', async () => {
    const child = spawn('sleep', ['600']);
    afterTest(() => child.kill());
    const real = await identify(child.pid);

    assert.equal(await endFamily({ id: 'run', root: { pid: real.pid, start: 'earlier' } }), true);
    assert.equal(await isAlive(real), true);
    await endFamily({ id: 'run', root: real });
    assert.equal(await isAlive(real), false);
  });

  it('start through cmd.exe, with escaped arguments, when the CLI is a Windows shim', () => {
    const shim = join(scratchFolder(), 'agent.cmd');
    write('/', { [shim]: '@echo off\n' });
    const script = `
      Object.defineProperty(process, 'platform', { value: 'win32' });
      const { terminalCommand } = require('./command.cjs');
      console.log(JSON.stringify(terminalCommand(process.argv[1], ['two words', 'a&b'])));`;
    const cwd = scratchFolder();
    buildSync({
      entryPoints: ['src/processes/command.ts'],
      bundle: true,
      platform: 'node',
      outfile: join(cwd, 'command.cjs'),
    });

    const { command, args } = JSON.parse(
      execFileSync(process.execPath, ['-e', script, shim], { cwd, encoding: 'utf8' }),
    );
    assert.match(command, /cmd\.exe$/);
    assert.equal(args, `/d /e:on /v:off /s /c ""${shim}" "two words" "a&b""`);
  });
});
