// The logic for Windows and macOS, as far as it runs on any system.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import { simpleGit } from 'simple-git';
import { engineTests } from '../../scripts/lib/suites.mjs';
import { findCommand, requireUsableFolder } from '../../src/processes/command';
import { mergeEnvironments, userHome } from '../../src/processes/environment';
import { createSnapshots, parsePowerShell, parsePs } from '../../src/processes/snapshots';
import { gitProgram } from '../../src/worktrees/git-program';
import { scratchFolder, write } from '../support/scratch';

describe('the process table outside Linux', () => {
  const own = { pid: process.pid, parent: 1, start: '5', command: '' };

  function counting(listed = [own]) {
    const calls = [];
    const table = createSnapshots(() => new Promise((resolve) => calls.push(() => resolve(listed))));
    return { table, calls };
  }

  it('is read from ps, without zombies', () => {
    const output = [
      '    1     0 Ss   Mon Jan  4 08:00:01 2027     /sbin/launchd',
      '  731   700 Z+   Mon Jan  4 09:00:00 2027     <defunct>',
      '70212   700 S+   Thu Jan 14 23:59:59 2027     claude --resume x MUSTER_RUN=a',
    ];
    assert.deepEqual(
      parsePs(`${output.join('\n')}\n`).map((each) => [each.pid, each.parent, Number(each.start)]),
      [
        [1, 0, Date.UTC(2027, 0, 4, 8, 0, 1)],
        [70212, 700, Date.UTC(2027, 0, 14, 23, 59, 59)],
      ],
    );
  });

  it('is read from PowerShell, where a younger process with the parent’s pid is no parent', () => {
    const output = '4 0 116444736010000000\r\n8 4 116444736020000000\r\n12 16 116444736030000000\r\n';
    assert.deepEqual(
      parsePowerShell(`${output}16 4 116444736040000000\r\n20 4 1164`).map(
        ({ pid, parent, start }) => `${pid} ${parent} ${start}`,
      ),
      ['4 0 1000', '8 4 2000', '12 0 3000', '16 4 4000'],
    );
  });

  it('is listed once for twenty who ask, and again for one who asks during that', async () => {
    const { table, calls } = counting();
    const twenty = Promise.all(Array.from({ length: 20 }, () => table.find(own.pid)));
    await tick();
    const late = table.find(own.pid);
    calls[0]();
    assert.deepEqual(await twenty, Array(20).fill(own));
    await tick();
    assert.equal(calls.length, 2);
    calls[1]();
    assert.equal(await late, own);
  });

  it('is not listed for a process that has ended', async () => {
    const { table, calls } = counting();
    const { pid } = spawnSync(process.execPath, ['--version']);
    assert.deepEqual([table.looksAlive(pid, '5'), await table.find(pid), calls], [false, undefined, []]);
  });

  it('is listed once to unmask a reused pid, and never again while idle', async () => {
    const { table, calls } = counting();
    const look = () => [table.looksAlive(own.pid, '5'), table.looksAlive(own.pid, '2')];
    assert.deepEqual(look(), [true, true]);
    await tick();
    calls[0]();
    for (let second = 0; second < 60; second += 1) {
      await tick();
      assert.deepEqual(look(), [true, false]);
    }
    assert.equal(calls.length, 1);
  });
});

describe('a command', () => {
  const shimFor = (line) =>
    ['@ECHO off', 'GOTO start', ':find_dp0', 'SET dp0=%~dp0', 'EXIT /b', ':start', 'SETLOCAL']
      .concat('CALL :find_dp0', line, '')
      .join('\r\n');

  it('is the executable behind npm’s shim, but a batch file that does more stays itself', async () => {
    const folder = scratchFolder();
    const call = '"%dp0%\\node_modules\\cli\\bin\\cli.exe"   %*';
    const shims = { 'plain.cmd': shimFor(call), 'own.cmd': shimFor(`SET MODE=safe\r\n${call}`) };
    write(folder, { ...shims, 'node_modules/cli/bin/cli.exe': '' });
    for (const name of Object.keys(shims)) chmodSync(join(folder, name), 0o755);

    assert.equal(
      await findCommand('plain.cmd', { PATH: folder }),
      join(folder, 'node_modules/cli/bin/cli.exe'),
    );
    assert.equal(await findCommand('own.cmd', { PATH: relative('.', folder) }), join(folder, 'own.cmd'));
  });

  it('is refused a network folder only if it is a batch file', () => {
    assert.throws(() => requireUsableFolder('C:\\npm\\gemini.CMD', '\\\\nas\\shop'), {
      key: 'launch.networkFolder',
    });
    requireUsableFolder('C:\\npm\\claude.exe', '\\\\nas\\shop');
    requireUsableFolder('C:\\npm\\gemini.cmd', 'C:\\shop');
  });
});

describe('git on Windows', () => {
  it('is started by its full path, and with long paths on', async () => {
    const options = gitProgram('win32');
    assert.ok(isAbsolute(options.binary));
    const client = simpleGit({ ...options, baseDir: scratchFolder() });
    assert.equal(await client.raw(['config', '--get', 'core.longpaths']), 'true\n');
  });
});

describe('npm test', () => {
  it('leaves nothing out on Linux, and accounts for every file elsewhere', () => {
    const { files, leftOut } = engineTests('linux');
    assert.deepEqual([leftOut, files.includes('test/providers/codex/job.test.ts')], [[], true]);
    for (const other of ['darwin', 'win32'].map((platform) => engineTests(platform))) {
      assert.ok(other.files.includes('test/processes/platforms.test.ts'));
      assert.deepEqual([...other.files, ...other.leftOut].sort(), files);
    }
  });
});

describe('an environment', () => {
  it('has one variable for each name on Windows, whatever its case', () => {
    const layers = [{ PATH: 'host', No_Proxy: 'a' }, { Path: 'profile' }];
    assert.deepEqual(mergeEnvironments(layers, 'win32'), { PATH: 'profile', NO_PROXY: 'a' });
    assert.deepEqual(mergeEnvironments(layers, 'linux'), { ...layers[0], ...layers[1] });
  });

  it('gives the home folder that a CLI would use', () => {
    const env = { HOME: '/c/msys/home', USERPROFILE: 'C:\\Users\\me' };
    assert.deepEqual([userHome(env, 'win32'), userHome(env, 'darwin')], [env.USERPROFILE, env.HOME]);
  });
});
