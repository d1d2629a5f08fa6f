import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { identify } from '../../src/processes/table';
import { git, tryGit } from '../../src/worktrees/git';
import { useGitRunner } from '../../src/worktrees/git-delegate';
import { afterTest, makeRepository, git as plainGit, scratchFolder, until } from '../support/scratch';

describe('git, from a large host', () => {
  const ballast = [];
  let repo;

  /** The process that started git, as a shell alias sees it. */
  const starter = async () => Number(await git(repo, ['parent']));
  const runnerPid = () => until(() => starter().then((pid) => pid !== process.pid && pid));

  beforeEach(async () => {
    ballast.push(Buffer.alloc(256 * 1024 * 1024, 1));
    afterTest(() => ballast.pop());
    useGitRunner(join(root, 'dist', 'git-runner.js'));
    repo = makeRepository(join(scratchFolder(), 'shop'));
    plainGit(repo, 'config', 'alias.parent', '!cut -d " " -f 4 /proc/$PPID/stat');
    plainGit(repo, 'config', 'alias.greet', '!echo $GREETING');
    plainGit(repo, 'config', 'alias.hold', '!touch held; while test -e held; do sleep 0.05; done');
  });

  it('is started by a runner, with the same bytes, failures and environment, which leaves when it is quiet', async () => {
    const pid = await runnerPid();
    const blob = await git(repo, ['hash-object', '-w', '--stdin'], { input: '\xff\0\xfe', bytes: true });
    assert.equal(await git(repo, ['cat-file', 'blob', blob], { bytes: true }), '\xff\0\xfe');
    assert.equal((await tryGit(repo, ['cat-file', 'blob', 'absent'])).code, 128);
    await assert.rejects(git(join(repo, 'absent'), ['status']), { code: 'git-failed' });

    process.env.GREETING = 'hello';
    afterTest(() => delete process.env.GREETING);
    assert.equal(await git(repo, ['greet']), 'hello');
    await until(async () => !(await identify(pid)));
  });

  it('fails what a killed runner had, and goes on with another', async () => {
    const pid = await runnerPid();
    const holding = git(repo, ['hold']);
    await until(() => existsSync(join(repo, 'held')));
    process.kill(pid, 'SIGKILL');
    await assert.rejects(holding, { code: 'git-failed', key: 'git.runnerEnded' });
    assert.notEqual(await runnerPid(), pid);
  });
});
