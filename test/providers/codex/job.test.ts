import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { commit, git, read, write } from '../../support/scratch';
import { escalated } from './rig';
import { setUpCodex } from './setup';

async function setUpJobs() {
  const context = await setUpCodex();
  const { window, world, provider, profile } = context;
  const cwd = join(world.folder, 'job');

  // The job borrows a running agent's way to the gateway.
  const owner = await window.start({ isolate: false });
  const variables = read(`/proc/${owner.pid}/environ`).split('\0');
  const own = Object.fromEntries(
    variables.filter((each) => each.startsWith('MUSTER_')).map((each) => each.split('=')),
  );

  async function run(prompt, { soul = 'Be brief.', resume, args = [] } = {}) {
    if (!existsSync(cwd)) git(world.repo, 'worktree', 'add', cwd);
    write(owner.home, { "job's instructions.md": soul });
    const env = { ...world.env, ...profile.env, ...own };
    const launch = await provider.job.launch({
      ...{ cwd, env, command: profile.command, folder: owner.home },
      profile: { ...profile, name: 'codex', args },
      instructions: { text: soul, path: join(owner.home, "job's instructions.md") },
      resume: resume && { id: resume },
    });

    const job = spawn(profile.command, launch.args, { cwd, env: { ...env, ...launch.env }, detached: true });
    job.stdin.end(prompt);
    const [output, complaint] = await Promise.all([text(job.stdout), text(job.stderr)]);
    assert.ok(output, complaint);
    return provider.job.summarize(output.split('\n'));
  }
  return { ...context, cwd, run };
}

describe('a Codex job', () => {
  it('runs with its instructions and Muster’s tools, and resumes with new instructions', async () => {
    const { window, model, cwd, config, run } = await setUpJobs();
    await window.start({ name: 'Navigator' });
    const before = config();
    const first = await run('About apples [[call list_colleagues]] [[run touch made.txt]] [[say Made]]');

    assert.deepEqual(
      [first.reply, first.error, first.usage],
      ['Made', undefined, { input: 300, output: 30 }],
    );
    const [listed, touched, ...more] = first.steps.filter(({ kind }) => kind === 'tool');
    assert.match(`${listed.text} ${touched.text}`, /^list_colleagues.* exec_command.*touch made\.txt/);
    assert.deepEqual(more, []);
    assert.match(model.requests.at(-1).results[0], /Navigator/);
    assert.match(model.requests[0].text, /Be brief\./);
    assert.ok(existsSync(join(cwd, 'made.txt')));

    const second = await run('Go on', { soul: 'Be kind.', resume: first.sessionId });
    assert.deepEqual([second.sessionId, second.usage], [first.sessionId, { input: 400, output: 40 }]);
    assert.match(model.requests.at(-1).text, /About apples[\s\S]*Be kind\./);
    assert.equal(config(), before);
  });

  it('keeps to the limits of its profile', async () => {
    const { cwd, run } = await setUpJobs();
    const args = ['-s', 'read-only', '-a', 'on-request', '--search', '--no-alt-screen'];
    assert.equal((await run(`Try [[run touch a]] ${escalated('touch a')}`, { args })).reply, 'Done.');
    assert.ok(!existsSync(join(cwd, 'a')));
  });

  it('keeps to the limits of a trusted project’s config', async () => {
    const { world, cwd, run, editConfig } = await setUpJobs();
    editConfig((config) => `sandbox_mode = "danger-full-access"\n${config}`);
    commit(world.repo, { '.codex/config.toml': 'sandbox_mode = "read-only"' });
    await run('Try [[run touch a]]');
    assert.ok(!existsSync(join(cwd, 'a')));
  });

  it('gets no trust that the user has not given', async () => {
    const { world, cwd, run, config, distrust } = await setUpJobs();
    distrust();
    commit(world.repo, { '.codex/config.toml': 'sandbox_mode = "danger-full-access"' });
    await run('Try [[run touch a]]');
    assert.ok(!existsSync(join(cwd, 'a')));

    await run('Hello', { args: ['-s', 'workspace-write'] });
    assert.doesNotMatch(config(), /trusted/);
  });

  it('reports an API error, and reads output that stops anywhere', async () => {
    const { provider, run } = await setUpJobs();
    const { error, reply } = await run('Try [[fail]]');
    assert.match(error, /Usage limit reached/);
    assert.equal(reply, undefined);
    assert.deepEqual(provider.job.summarize(['warning', 'null', '{"type":"item.comp']), { steps: [] });
  });
});
