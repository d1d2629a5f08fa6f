import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pullRequestPage } from '../../src/worktrees/push';
import { commit, git, read, until, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toySaw } from '../support/toy';
import { contentsOf, lines, setUp } from './support';

async function withWork(files = { 'a.txt': lines({ 2: 'agent' }), 'new.txt': 'new\n' }) {
  const context = await setUp(({ repo }) => commit(repo, { 'a.txt': lines() }));
  const agent = await context.window.start();
  write(agent.cwd, files);
  const on = (name, input = {}) => context.call(`worktrees.${name}`, { agentId: agent.id, ...input });
  const state = () =>
    [context.repo, agent.cwd].map((each) => [
      contentsOf(each, { folders: false }),
      git(each, 'rev-parse', 'HEAD'),
      git(each, 'status', '--short'),
    ]);
  return { ...context, agent, path: agent.cwd, on, state };
}

describe('a merge', () => {
  it('brings committed and uncommitted work, keeps the user’s own, and can close the agent', async () => {
    const { on, path, repo, window, agent } = await withWork();
    commit(path, {});
    write(path, { 'later.txt': 'later' });
    commit(repo, { 'a.txt': lines({ 20: 'base' }) });
    write(repo, { 'README.md': 'mine' });

    const merged = await on('merge', { message: 'Add things', close: true });
    assert.equal(git(repo, 'log', '-1', '--format=%H %s'), `${merged.commit} Add things`);
    assert.deepEqual(
      [read(repo, 'a.txt'), read(repo, 'later.txt'), git(repo, 'status', '--short')],
      [lines({ 2: 'agent', 20: 'base' }), 'later', 'M README.md'],
    );
    assert.deepEqual([(await window.get(agent)).state, existsSync(path)], ['archived', false]);
  });

  it('is refused while a turn runs in the base’s checkout, which would take the files for its own', async () => {
    const { on, window, turn, repo } = await withWork();
    const sharing = await window.start({ name: 'Ada', isolate: false });
    const { changedFiles } = await turn(sharing, () =>
      assert.rejects(on('merge'), { code: 'blocked', params: { name: 'Ada' } }),
    );
    await on('merge');
    assert.deepEqual([changedFiles, read(repo, 'new.txt')], [0, 'new\n']);
  });

  it('does not lock up when two worktrees are each other’s base', async () => {
    const { window, call, repo, turn, statusWhere } = await setUp();
    git(repo, 'branch', 'shared');
    const ada = await window.start({ name: 'Ada', base: 'shared' });
    const bo = await window.start({ name: 'Bo', existingBranch: 'shared', base: ada.worktree.branch });
    for (const [agent, files] of [
      [ada, { 'ada.txt': 'a' }],
      [bo, { 'bo.txt': 'b' }],
    ]) {
      await turn(agent, () => write(agent.cwd, files));
      await statusWhere(agent, ({ changes }) => changes.files === 1);
      // This waits for the folder's lock, so that neither merge has to.
      await call('worktrees.review', { agentId: agent.id });
    }

    await Promise.all([ada, bo].map(({ id }) => call('worktrees.merge', { agentId: id })));
    assert.deepEqual([read(bo.cwd, 'ada.txt'), read(ada.cwd, 'bo.txt')], ['a', 'b']);
  });

  it('can squash, after which only newer work is offered', async () => {
    const { on, path, repo } = await withWork();
    await on('merge', { squash: true });
    assert.equal(git(repo, 'rev-list', '--merges', 'main'), '');
    await assert.rejects(on('merge'), { key: 'merge.nothing' });

    write(path, { 'a.txt': lines({ 2: 'again' }) });
    assert.deepEqual((await on('review')).changes, [{ path: 'a.txt', status: 'modified' }]);
    await on('merge', { squash: true });
    assert.equal(read(repo, 'a.txt'), lines({ 2: 'again' }));
  });

  it('goes through git’s filters, and leaves a nested repository out', async () => {
    const { on, path, repo } = await withWork({
      '.gitattributes': '* text=auto\n',
      'dos.txt': 'a\r\nb\r\n',
      'lib/x': '',
    });
    git(join(path, 'lib'), 'init');
    assert.deepEqual((await on('review')).skipped, ['lib/']);
    await on('merge');
    assert.equal(git(repo, 'show', 'main:dos.txt'), 'a\nb');
  });

  it('moves a base that is not checked out, and no checkout', async () => {
    const { on, repo } = await withWork();
    git(repo, 'checkout', '-b', 'other');
    assert.equal((await on('merge')).commit, git(repo, 'rev-parse', 'main'));
    assert.deepEqual([read(repo, 'a.txt'), git(repo, 'status', '--short')], [lines(), '']);
  });

  it('keeps a copy of a file that the user saved while a failing merge ran', async () => {
    const { on, repo } = await withWork();
    write(repo, { '.git/info/attributes': 'new.txt filter=broken\n' });
    const filter = { clean: 'cat', smudge: `echo saved > ${repo}/a.txt; false`, required: 'true' };
    for (const [key, value] of Object.entries(filter)) git(repo, 'config', `filter.broken.${key}`, value);

    const { params } = await on('merge').catch((error) => error);
    assert.equal(read(params.folder, 'a.txt'), 'saved\n');
  });

  const REFUSED = {
    'a conflict': [
      ({ repo }) => commit(repo, { 'a.txt': lines({ 2: 'base' }) }),
      { details: { files: ['a.txt'] } },
    ],
    'the user’s change to the same file': [
      ({ repo }) => write(repo, { 'a.txt': lines({ 20: 'mine' }) }),
      { details: { files: ['a.txt'] } },
    ],
    'an ignored file of the user’s in the way': [
      ({ repo }) => write(repo, { '.git/info/exclude': '', '.gitignore': 'new.txt', 'new.txt': 'mine' }),
      { details: { files: ['new.txt'] } },
    ],
    'a change that the user has hidden from git': [
      ({ repo }) => {
        git(repo, 'update-index', '--assume-unchanged', 'a.txt');
        write(repo, { 'a.txt': 'mine' });
      },
      { code: 'git-failed' },
    ],
    'a filter that fails half way': [
      ({ repo }) => {
        write(repo, { '.git/info/attributes': 'new.txt filter=broken\n' });
        for (const [key, value] of Object.entries({ clean: 'cat', smudge: 'false', required: 'true' }))
          git(repo, 'config', `filter.broken.${key}`, value);
      },
      { code: 'git-failed' },
    ],
    'a locked branch': [
      ({ repo }) => write(repo, { '.git/refs/heads/main.lock': '' }),
      { code: 'git-failed' },
    ],
    'a rebase under way in the worktree': [
      ({ path }) => {
        commit(path, {});
        git(path, '-c', 'sequence.editor=echo break >', 'rebase', '--interactive', 'HEAD');
      },
      { key: 'merge.halfDone' },
    ],
  };
  for (const [what, [prepare, failure]] of Object.entries(REFUSED)) {
    it(`changes nothing with ${what}`, async () => {
      const context = await withWork();
      prepare(context);
      const before = context.state();
      await assert.rejects(context.on('merge'), failure);
      assert.deepEqual(context.state(), before);
    });
  }

  it('brings only what was reviewed, and waits for a turn to end', async () => {
    const { on, path, turn, agent } = await withWork();
    const { tree } = await on('review', { seen: true });
    await turn(agent, async () => {
      write(path, { 'unseen.txt': '' });
      await assert.rejects(on('merge'), { code: 'blocked' });
    });
    await assert.rejects(on('merge', { reviewed: tree }), { key: 'merge.changed' });
    assert.equal((await on('review')).outdated, true);
  });

  it('takes a job in review by the same path', async () => {
    const { call, window, repo } = await setUp();
    const agent = await window.start({ isolate: false });
    const job = await window.jobIn(
      await call('jobs.create', { agentId: agent.id, prompt: 'echo hi > job.txt' }),
      'review',
    );
    await call('worktrees.merge', { jobId: job.id });
    assert.deepEqual(
      [read(repo, 'job.txt'), (await call('jobs.get', { id: job.id })).state],
      ['hi\n', 'completed'],
    );
  });
});

describe('a review', () => {
  it('sends its comments as one prompt, and can hand a conflict over', async () => {
    const { on, agent, repo } = await withWork();
    await on('comment', {
      comments: [
        { path: 'a.txt', line: 3, code: 'agent', text: 'Why?' },
        { path: 'new.txt', line: 1, text: 'Drop it' },
      ],
    });
    await assert.rejects(on('handConflict'), { key: 'merge.noConflict' });
    commit(repo, { 'a.txt': lines({ 2: 'base' }) });
    await on('handConflict');

    await until(() => toySaw(agent, 'prompt').length === 2);
    assert.match(toySaw(agent, 'prompt')[0], /a\.txt:3\n> agent\nWhy\?\n\nnew\.txt:1\nDrop it/);
    assert.match(toySaw(agent, 'prompt')[1], /conflicts with main.*\n- a\.txt/);
  });

  it('updates from the base, or changes nothing on a conflict', async () => {
    const { on, path, repo, state } = await withWork();
    commit(repo, { 'a.txt': lines({ 20: 'base' }) });
    await on('update');
    assert.deepEqual(
      [read(path, 'a.txt'), git(path, 'status', '--short')],
      [lines({ 2: 'agent', 20: 'base' }), ''],
    );

    commit(repo, { 'a.txt': lines({ 2: 'base' }) });
    const before = state();
    await assert.rejects(on('update'), { details: { files: ['a.txt'] } });
    assert.deepEqual(state(), before);
  });

  it('pushes uncommitted work too, and finds the host’s page', async () => {
    const { on, repo, world, agent } = await withWork();
    await assert.rejects(on('push'), { key: 'push.noRemote' });
    const origin = join(world.folder, 'origin.git');
    git(world.folder, 'clone', '--bare', repo, origin);
    git(repo, 'remote', 'add', 'origin', origin);

    assert.deepEqual(await on('push'), { remote: 'origin', url: null });
    assert.equal(git(origin, 'show', `${agent.worktree.branch}:new.txt`), 'new');
    for (const address of [
      'git@github.com:a/b.git',
      'https://me:token@github.com/a/b',
      'ssh://git@github.com:22/a/b.git',
    ]) {
      assert.equal(
        pullRequestPage(address, 'muster/x', 'main'),
        'https://github.com/a/b/compare/main...muster%2Fx?expand=1',
      );
    }
  });
});

describe('a collision', () => {
  it('shows for both agents before any commit, only while the same lines differ', async () => {
    const { agent: ada, window, turn, call, statusWhere, status, on } = await withWork({});
    const bo = await window.start({ name: 'Bo' });
    const edit = (agent, changed) => turn(agent, () => write(agent.cwd, { 'a.txt': lines(changed) }));

    await edit(ada, { 2: 'ada' });
    await edit(bo, { 20: 'bo' });
    await statusWhere(ada, ({ changes }) => changes.files === 1);
    assert.deepEqual((await call('worktrees.review', { agentId: bo.id })).conflicts, []);
    assert.deepEqual(
      [(await status(bo)).changes, (await call('collisions.list', {})).items],
      [{ files: 1, added: 1, deleted: 1 }, []],
    );

    await edit(bo, { 2: 'bo' });
    await statusWhere(bo, ({ collisions }) => collisions.length === 1);
    assert.deepEqual((await call('collisions.list', {})).items, [
      { agentIds: [ada.id, bo.id], files: ['a.txt'] },
    ]);
    assert.deepEqual((await (await toolsOf(ada)).call('check_worktree')).collisions, [
      { agentId: bo.id, name: 'Bo', files: ['a.txt'] },
    ]);

    await on('merge');
    const { collisions, baseConflicts } = await status(bo);
    assert.deepEqual([collisions, baseConflicts], [[], ['a.txt']]);
  });
});
