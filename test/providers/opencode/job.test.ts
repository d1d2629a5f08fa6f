import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { opencode } from '../../../src/providers/opencode';
import { makeRepository, read, write } from '../../support/scratch';
import { setUp } from '../conformance/setup';
import { opencodeRig, rigWith } from './rig';

/** Runs the real CLI without a terminal. A toy agent lends its token, for Muster's tools. */
async function setUpJobs(rig = opencodeRig) {
  const setup = await setUp(rig);
  const { world, window } = setup;
  const profile = world.profiles.opencode;
  const { command } = profile;

  world.profiles.lender = {
    command: 'sh',
    args: ['-c', 'echo "$MUSTER_URL $MUSTER_TOKEN" > "$MUSTER_HOME/t"; echo lent; exec sleep 600'],
  };
  const lender = await window.create({ name: 'Lender', profile: 'lender', isolate: false });
  await setup.onScreen(lender, 'lent');
  const [MUSTER_URL, MUSTER_TOKEN] = read(lender.home, 't').trim().split(' ');
  const env = { ...world.env, ...profile.env, MUSTER_URL, MUSTER_TOKEN, MUSTER_HOME: lender.home };
  write(world.folder, { 'instructions.md': 'Job soul.' });
  const instructions = { path: join(world.folder, 'instructions.md') };

  async function run(prompt, { cwd = world.repo, resume } = {}) {
    const launch = await opencode.job.launch({ profile, command, cwd, env, instructions, resume });
    const child = spawn(command, launch.args, {
      ...{ cwd, detached: true, stdio: ['pipe', 'pipe', 'ignore'] },
      env: { ...env, ...launch.env, PWD: world.folder },
    });
    child.stdin.end(prompt);
    const [[code], output] = await Promise.all([once(child, 'exit'), text(child.stdout)]);
    return { code, ...opencode.job.summarize(['a warning', ...output.split('\n'), '{"type":"te']) };
  }
  return { ...setup, run, cli: { command, env } };
}

describe('OpenCode without a terminal', () => {
  it('runs a job with its instructions and Muster’s tools, and resumes it in the folder that it is given', async () => {
    const { window, world, model, run } = await setUpJobs(
      rigWith({ permission: { '*': 'ask', bash: 'allow' } }),
    );
    const colleague = await window.start({ name: 'Navigator' });

    const first = await run('About "apples" [[call list_colleagues]] [[run touch a.txt]] [[say Made]]');
    assert.deepEqual([first.code, first.reply, first.error], [0, 'Made', undefined]);
    assert.deepEqual(
      first.steps.map(({ text }) => text),
      ['muster_list_colleagues: {}', 'bash: touch a.txt', 'Made'],
    );
    assert.deepEqual([first.usage.input, first.usage.output, first.usage.cost > 0], [300, 30, true]);
    assert.match(model.requests.at(-1).results[0], /Navigator/);
    assert.ok(existsSync(join(world.repo, 'a.txt')));

    const second = await run('[[run touch b.txt]]', { cwd: colleague.cwd, resume: { id: first.sessionId } });
    assert.deepEqual([second.sessionId, second.usage.input], [first.sessionId, 200]);
    assert.match(model.requests.at(-1).text, /Job soul\.[\s\S]*About "apples"/);
    assert.ok(existsSync(join(colleague.cwd, 'b.txt')));
  });

  it('fails a job that needs an approval, or meets an API error', async () => {
    const { world, run } = await setUpJobs();
    assert.equal((await run('[[run touch a.txt]]')).error, 'Denied bash: touch a.txt');
    assert.ok(!existsSync(join(world.repo, 'a.txt')));
    assert.match((await run('[[fail]]')).error, /Usage limit reached/);
  });

  it('finds the conversations of a folder and below it, and resumes one', async () => {
    const { world, model, run, cli } = await setUpJobs();
    const below = join(world.repo, 'web');
    write(below, { 'index.html': '' });
    const { sessionId } = await run('About apples', { cwd: below });
    await run('About pears', { cwd: makeRepository(`${world.repo}-other`) });

    const [found, ...others] = await opencode.findConversations([world.repo], cli);
    assert.deepEqual([found.id, found.cwd, others], [sessionId, below, []]);
    assert.match(found.title, /^(Title|About apples)$/);
    assert.ok(Date.now() - Date.parse(found.updatedAt) < 120_000);

    await run('Go on', { cwd: found.cwd, resume: { id: found.id } });
    assert.match(model.requests.at(-1).text, /About apples/);
  });
});
