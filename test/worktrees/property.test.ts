import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { commit, git } from '../support/scratch';
import { contentsOf, setUp } from './support';

const NAMES = [
  ...[
    'a.txt',
    'README.md',
    'src/deep/b.txt',
    'src',
    'src/deep',
    '-f',
    ':(top)',
    '*',
    'with space',
    'new\nline',
  ],
  ...['"quote"', 'back\\slash', '修复/é.txt', 'upper.up'],
].map((name) => Buffer.from(name));
// Only Linux takes a name that is not UTF-8.
if (process.platform === 'linux') NAMES.push(Buffer.from('caf\xe9', 'latin1'));

const stepsOver = (names) =>
  fc.array(
    fc.record({
      name: fc.constantFrom(...names),
      kind: fc.constantFrom('file', 'file', 'file', 'link', 'delete'),
      bytes: fc.oneof(
        fc.uint8Array({ maxLength: 40 }),
        fc.constantFrom('a\r\nb\r\n', 'a\r\nb\n', '$Id: x $\n', ''),
      ),
      mode: fc.constantFrom(0o644, 0o755, 0o600),
      after: fc.constantFrom('nothing', 'nothing', 'stage', 'commit'),
    }),
    { minLength: 3, maxLength: 12, size: 'max' },
  );

function play(root, steps) {
  for (const { name, kind, bytes, mode, after } of steps) {
    const at = (raw) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(raw, 'latin1')]);
    const raw = name.toString('latin1');
    const present = contentsOf(root);
    for (const { index } of raw.matchAll(/\//g)) {
      if (raw.slice(0, index) in present) rmSync(at(raw.slice(0, index)));
      mkdirSync(at(raw.slice(0, index)), { recursive: true });
    }
    rmSync(at(raw), { recursive: true, force: true });

    if (kind === 'link') symlinkSync('../nowhere', at(raw));
    if (kind === 'file') {
      writeFileSync(at(raw), bytes);
      chmodSync(at(raw), mode);
    }
    if (after !== 'nothing') git(root, 'add', '--all');
    if (after === 'commit') git(root, 'commit', '--allow-empty', '--message', 'Step');
  }
}

function converting({ repo }) {
  git(repo, 'config', 'core.autocrlf', 'true');
  git(repo, 'config', 'core.safecrlf', 'false');
  git(repo, 'config', 'filter.up.clean', 'tr a-z A-Z');
  commit(repo, { '.gitattributes': '* text=auto ident\n*.up filter=up\n', '.gitignore': '.env\nlogs/\n' });
}

const gitState = (root) =>
  ['ls-files --stage', 'rev-parse HEAD', 'symbolic-ref HEAD', 'diff --cached --binary', 'stash list'].map(
    (command) => git(root, ...command.split(' ')),
  );

describe('a random worktree', () => {
  it('is the same after it is removed and restored, though git has pruned', async () => {
    const { window, call, repo } = await setUp(converting);
    const agent = await window.start();
    const { path } = agent.worktree;
    writeFileSync(join(path, '.env'), 'KEY=1\r\n');
    await window.close(agent);

    const ignored = ['.env', 'logs/today'].map((name) => Buffer.from(name));
    const property = fc.asyncProperty(stepsOver([...NAMES, ...ignored]), async (steps) => {
      play(path, steps);
      const before = [contentsOf(path), gitState(path)];

      const { removalId } = await call('worktrees.remove', { agentId: agent.id });
      assert.ok(!existsSync(path));
      git(repo, 'gc', '--prune=now');
      await call('worktrees.restore', { removalId });
      assert.deepEqual([contentsOf(path), gitState(path)], before);
      git(path, 'fsck');
    });
    await fc.assert(property, { seed: 6, numRuns: 12, endOnFailure: true });
  });

  it('is the same after a checkpoint is restored, and after that is undone', async () => {
    const { window, call, turn } = await setUp(converting);
    const agent = await window.start();
    const { path } = agent.worktree;
    const files = () => contentsOf(path, { modeMask: 0o100, folders: false });
    const own = () => [
      gitState(path),
      readFileSync(join(git(path, 'rev-parse', '--absolute-git-dir'), 'index')),
    ];

    const property = fc.asyncProperty(stepsOver(NAMES), stepsOver(NAMES), async (during, later) => {
      const { after } = await turn(agent, () => play(path, during));
      const saved = files();
      play(path, later);
      const [latest, untouched] = [files(), own()];

      const { undoId } = await call('checkpoints.restore', { id: after.id });
      assert.deepEqual(files(), saved);
      await call('checkpoints.restore', { id: undoId });
      assert.deepEqual([files(), own()], [latest, untouched]);
    });
    await fc.assert(property, { seed: 6, numRuns: 8, endOnFailure: true });
  });
});
