import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../scripts/lib/tools.mjs';
import { gemini } from '../../../src/providers/gemini';
import { git, read, write } from '../../support/scratch';
import { setUp } from '../conformance/setup';
import { configure, geminiRig } from './rig';

async function setUpJobs() {
  const stage = await setUp(geminiRig);
  const { world, window } = stage;
  const cwd = join(world.folder, 'job');
  git(world.repo, 'worktree', 'add', '--detach', cwd);

  // Jobs here call the tools as a colleague, whose stand-in CLI writes down its address and token.
  const script = 'printenv MUSTER_URL MUSTER_TOKEN > draft && mv draft gateway; exec sleep 600';
  world.profiles.owner = { provider: 'custom', command: 'sh', args: ['-c', script] };
  const owner = await window.create({ name: 'Owner', profile: 'owner' });
  await window.until(owner, () => existsSync(join(owner.cwd, 'gateway')));
  const [MUSTER_URL, MUSTER_TOKEN] = read(owner.cwd, 'gateway').split('\n');

  const profile = world.profiles.gemini;
  const env = { ...world.env, ...profile.env, MUSTER_URL, MUSTER_TOKEN, MUSTER_HOME: owner.home };

  async function run(prompt, { soul = 'Be brief.', resume, folder = cwd } = {}) {
    write(world.folder, { 'prompt.txt': prompt, 'soul.md': soul });
    const launch = await gemini.job.launch({
      ...{ profile, command: profile.command, cwd: folder, env, resume, folder: world.folder },
      instructions: { text: soul, path: join(world.folder, 'soul.md') },
      shared: join(world.home, 'bridges'),
      assets: join(root, 'dist'),
    });

    const files = [openSync(join(world.folder, 'prompt.txt')), openSync(join(world.folder, 'out'), 'w')];
    const child = spawn(profile.command, launch.args, {
      cwd: folder,
      env: { ...env, ...launch.env },
      detached: true,
      stdio: [...files, 'ignore'],
    });
    for (const file of files) closeSync(file);
    const [code] = await once(child, 'exit');
    return { code, ...gemini.job.summarize(read(world.folder, 'out').split('\n')) };
  }
  return { ...stage, cwd, env, run };
}

describe('Gemini CLI’s jobs', () => {
  it('run in a new worktree with instructions and tools, and resume', async () => {
    const { window, model, run } = await setUpJobs();
    await window.start({ name: 'Navigator' });

    const first = await run('/clear 修复 [[call list_colleagues]] [[say Marmalade]]');
    assert.deepEqual([first.code, first.reply, first.usage], [0, 'Marmalade', { input: 200, output: 20 }]);
    assert.deepEqual(
      first.steps.map(({ kind }) => kind),
      ['tool', 'text'],
    );
    assert.match(model.requests[0].text, /Be brief\./);
    assert.match(model.requests[1].results[0], /Navigator/);

    const second = await run('Go on', { soul: 'Be kind.', resume: { id: first.sessionId } });
    assert.deepEqual([second.sessionId, second.usage], [first.sessionId, { input: 100, output: 10 }]);
    assert.match(model.requests.at(-1).text, /Be kind\.[\s\S]*\/clear 修复/);
  });

  it('go without a tool that would need an approval', async () => {
    const { cwd, run } = await setUpJobs();
    const { steps } = await run('Go [[call run_shell_command {"command":"touch made.txt"}]]');
    assert.ok(steps.some(({ kind }) => kind === 'error'));
    assert.ok(!existsSync(join(cwd, 'made.txt')));
  });

  it('do not run in a repository that the user has not trusted', async () => {
    const { world, model, run } = await setUpJobs();
    configure(world.userHome, { 'trustedFolders.json': {} });
    assert.equal((await run('Hello')).code, 55);
    assert.equal(model.requests.length, 0);
  });

  it('report an API error', async () => {
    const { run } = await setUpJobs();
    const { error, reply } = await run('Try [[fail]]');
    assert.match(error, /Usage limit reached/);
    assert.equal(reply, undefined);
  });

  it('leave conversations that are found by folder, and can be resumed', async () => {
    const { world, model, cwd, env, run } = await setUpJobs();
    const below = join(world.repo, 'web');
    write(below, { 'index.html': '' });
    const { sessionId } = await run('About apples', { folder: below });
    await run('About pears');

    const found = await gemini.findConversations([world.repo], { env });
    assert.deepEqual(
      found.map(({ id, title, cwd }) => [id, title, cwd]),
      [[sessionId, 'About apples', below]],
    );
    assert.equal((await gemini.findConversations([world.repo, cwd], { env })).length, 2);

    const resume = { id: found[0].id, transcript: undefined };
    await gemini.prepareResume(resume, { env, cwd: found[0].cwd });
    await run('Go on', { resume, folder: found[0].cwd });
    assert.match(model.requests.at(-1).text, /About apples/);
    assert.equal((await gemini.findConversations([world.repo], { env })).length, 1);
  });
});
