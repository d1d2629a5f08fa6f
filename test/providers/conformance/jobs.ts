import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../support/scratch';
import { setUp } from './setup';

/** The job's owner is a toy, so that only the job runs the real CLI. */
async function setUpOwner(rig) {
  const context = await setUp(rig);
  const { window } = context;
  const { id } = await window.start();
  await window.call('agents.update', {
    id,
    codingProfile: rig.provider,
    codingInstructions: 'Indent with tabs.',
  });
  return { ...context, startJob: (prompt) => window.call('jobs.create', { agentId: id, prompt }) };
}

export function jobConformance(rig) {
  it('runs a job, takes further input in the same conversation, and opens that in a terminal', async () => {
    const { window, model, startJob } = await setUpOwner(rig);
    const job = await window.jobIn(await startJob('About apples [[say Ripe.]]'), 'review');
    assert.equal(job.reply, 'Ripe.');
    assert.ok(job.usage.output > 0);
    assert.match(model.requests[0].text, /Indent with tabs\./);

    await window.call('jobs.send', { id: job.id, text: 'About pears [[say Green.]]' });
    const again = await window.jobIn(job, 'review');
    assert.deepEqual([again.reply, again.usage.output], ['Green.', job.usage.output * 2]);
    assert.match(model.requests.at(-1).text, /About apples/);

    const agent = await window.call('jobs.openConversation', { id: job.id });
    await assert.rejects(window.call('jobs.send', { id: job.id, text: 'Meanwhile' }), { code: 'conflict' });
    await window.ask(agent, 'Go on');
    assert.match(model.requests.at(-1).text, /About apples[\s\S]*About pears/);
  });

  it('gives a job no more permission than its profile has', async () => {
    const { window, provider, startJob } = await setUpOwner(rig);
    const { id } = await startJob(rig.needsApproval ?? 'Make it [[run touch made.txt]]');
    const ended = () =>
      until(() =>
        window.call('jobs.get', { id }).then((job) => ['review', 'failed'].includes(job.state) && job),
      );
    if (!provider.abilities.jobApprovals)
      return assert.ok(!existsSync(join((await ended()).cwd, 'made.txt')));

    const { cwd } = await window.jobIn({ id }, 'blocked');
    assert.ok(!existsSync(join(cwd, 'made.txt')));
    const [{ approval }] = await window.needs('approval');
    await window.call('approvals.answer', { id: approval.id, allow: true });
    assert.equal((await ended()).state, 'review');
    assert.ok(existsSync(join(cwd, 'made.txt')));
  });

  it('fails a job on an API error, with the reason', async () => {
    const { window, startJob } = await setUpOwner(rig);
    assert.match((await window.jobIn(await startJob('Try [[fail]]'), 'failed')).error, /Usage limit reached/);
  });

  it('has its conversations found, and adopted', async () => {
    const { window, model, start } = await setUp(rig);
    const original = await start({ isolate: false });
    await window.ask(original, 'About apples');
    await window.close(original);
    assert.deepEqual(await window.call('conversations.find', {}), []);

    // Once its agent is deleted, it is a conversation like any of the user's own.
    await window.call('agents.delete', { id: original.id, name: original.name });
    const [{ profile, sessionId, cwd }] = await window.call('conversations.find', {});
    await window.ask(await window.call('agents.adopt', { profile, sessionId, cwd }), 'Go on');
    assert.match(model.requests.at(-1).text, /About apples/);
  });
}
