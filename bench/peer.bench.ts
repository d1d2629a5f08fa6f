import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installPackages, root } from '../scripts/lib/tools.mjs';
import { claudeRig } from '../test/providers/claude/rig';
import { afterTest, until, write } from '../test/support/scratch';
import { createTerminalHost } from '../test/support/terminals';
import { startAsleep, wake, watchCards } from './editor';
import { compare, summarize, timeOnce, upTo } from './measure';

const ROUNDS = 9;
const PEERS = join(root, 'bench', 'peers');
const MENU_KEY = '\x05';

/** The model holds each turn for a while, and the clock starts as it answers. */
async function timeMuster({ window, model }) {
  await wake(window);
  const agent = await window.start({ profile: 'claude' });
  const changes = await watchCards(window);
  const samples = [];
  for (const round of upTo(ROUNDS)) {
    const turn = await window.send(agent, `[[hold muster${round}]]`);
    await model.holds(`muster${round}`);
    await sleep(1000);
    const seen = (await changes())[agent.id].length;
    const answered = Date.now();
    model.release(`muster${round}`);
    await sleep(2000);
    await window.settled(turn);
    samples.push((await changes())[agent.id][seen] - answered);
  }
  await window.close(agent);
  return summarize(samples).median;
}

async function timeCcmanager({ model, userHome, repo, env }) {
  const claude = claudeRig.profile({ userHome, modelUrl: model.url, repo });
  const presets = [{ id: '1', name: 'Claude', command: claude.command, args: claude.args }];
  write(userHome, {
    '.config/ccmanager/config.json': JSON.stringify({ commandPresets: { presets, defaultPresetId: '1' } }),
  });

  const pty = createTerminalHost({ ...env, ...claude.env, PATH: process.env.PATH });
  const terminals = pty.openWindow();
  const command = join(PEERS, 'node_modules/@kodaikabasawa/ccmanager-linux-x64/bin/ccmanager');
  const pid = await terminals.open({ command, args: [], cwd: repo, env: {} });
  afterTest(() => terminals.close(pid));
  const shows = (pattern) =>
    until(
      () => pattern.test(pty.screen(pid)),
      () => pty.screen(pid),
    );
  async function press(...keys) {
    for (const key of keys) {
      await sleep(1000);
      pty.type(pid, key);
    }
  }

  await shows(/main/);
  const samples = [];
  for (const round of upTo(ROUNDS)) {
    await press('\r');
    await shows(/Claude Code/);
    await press(`[[hold peer${round}]]`, '\r');
    await model.holds(`peer${round}`);
    await press(MENU_KEY);
    await shows(/main.*Busy/);
    model.release(`peer${round}`);
    samples.push(await timeOnce(() => shows(/main.*Idle/)));
  }
  return summarize(samples).median;
}

/** From the model's last answer to the real Claude Code, until the list of agents shows that it is done. */
export default async function () {
  installPackages(PEERS);
  const editor = await startAsleep();
  const muster = await timeMuster(editor);
  compare('the end of a turn, shown', muster, 'ccmanager', await timeCcmanager(editor), 0.5);
}
