import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { claudeRig } from '../test/providers/claude/rig';
import { inHost, startAsleep, wake } from './editor';
import { compare, exceed, report, summarize, timeOnce, upTo } from './measure';

const ROUNDS = 7;
const TEAM = 20;

const showsAnswer = (window, text) =>
  window.page.waitForFunction(
    (wanted) => document.querySelector('.terminal-wrapper.active .xterm-rows')?.textContent.includes(wanted),
    text,
  );

/** Both are timed until Claude Code's conversation is on the editor's screen again. */
async function timeReopen({ window, model, userHome, repo }) {
  const agent = await window.start({ profile: 'claude', isolate: false });
  await window.ask(agent, '[[say Marmalade]]');
  const { sessionId } = await window.close(agent);
  const { command, args, env } = claudeRig.profile({ userHome, modelUrl: model.url, repo });
  const bare = { shellPath: command, shellArgs: [...args, '--resume', sessionId], cwd: repo, env };

  const samples = { bare: [], shown: [], confirmed: [] };
  for (const _ of upTo(ROUNDS)) {
    await sleep(1500);
    samples.bare.push(
      await timeOnce(async () => {
        await inHost(window, ({ vscode }, options) => vscode.window.createTerminal(options).show(true), bare);
        await showsAnswer(window, 'Marmalade');
      }),
    );
    await inHost(window, ({ vscode }) => vscode.window.terminals.at(-1).dispose());

    await sleep(1500);
    const [confirmed, shown] = await Promise.all([
      timeOnce(() => window.reopen(agent)),
      timeOnce(() => showsAnswer(window, 'Marmalade')),
    ]);
    samples.confirmed.push(confirmed);
    samples.shown.push(shown);
    await window.close(agent);
  }

  const [resume, shown, confirmed] = Object.values(samples).map((each) => summarize(each).median);
  exceed('a reopen, until its conversation shows', shown, 'the bare CLI’s resume', resume, 'ms', 150);
  exceed('a reopen, until the CLI has confirmed it', confirmed, 'the same', resume, 'ms');
}

const busyMs = () => cpus().reduce((sum, { times: { user, nice, sys } }) => sum + user + nice + sys, 0);

async function timeRestore({ window }, profile, cli) {
  const team = [];
  for (const index of upTo(TEAM)) {
    team.push(await window.start({ name: `${cli} ${index}`, profile }));
    await window.ask(team.at(-1), 'Hello');
  }
  async function killAll() {
    for (const agent of team) process.kill((await window.reach(agent, { status: 'idle' })).pid, 'SIGKILL');
    for (const agent of team) await window.reach(agent, { state: 'restorable' });
    await sleep(3000);
  }

  await killAll();
  const oneByOne = await timeOnce(async () => {
    for (const agent of team) await window.reopen(agent);
  });
  await killAll();
  const busyBefore = busyMs();
  const together = await timeOnce(async () => {
    const { restored, failed } = await window.call('agents.restoreTeam', {});
    if (restored.length !== TEAM) throw new Error(JSON.stringify(failed));
  });
  compare(`restoring ${TEAM} agents on ${cli}`, together, 'one after another', oneByOne, 0.5);
  report(
    'the machine’s cores, busy meanwhile',
    (100 * (busyMs() - busyBefore)) / together / cpus().length,
    '%',
  );
  await Promise.all(team.map(window.close));
}

export default async function () {
  const editor = await startAsleep();
  await wake(editor.window);
  await timeReopen(editor);
  await timeRestore(editor, 'claude', 'Claude Code');
  await timeRestore(editor, 'toy', 'a small Node CLI');
}
