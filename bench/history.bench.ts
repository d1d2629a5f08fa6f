import { cleanUp } from '../test/support/scratch';
import { edgeOf, fileOf, nodeOf } from '../test/tasks/support';
import { timeActions, timeCall } from './actions';
import { memoryOf, settle, stallsDuring, startAsleep, storeMb, wake } from './editor';
import { compare, exceed, report, summarize, upTo } from './measure';
import { commonWord, seedArchive, sentence, withStore } from './seed';

const ROUNDS = 9;

/** Runs in a page. Resolves to the time on the wall clock after the first frame in which the selector matches. */
const painted = (element, selector) =>
  new Promise((resolve) => {
    const timer = setInterval(() => {
      if (!element.ownerDocument.querySelector(selector)) return;
      clearInterval(timer);
      requestAnimationFrame(() => resolve(Date.now()));
    }, 1);
  });

async function medianOf(measure) {
  const samples = [];
  for (const round of upTo(ROUNDS)) samples.push(await measure(round));
  return summarize(samples).median;
}

async function firstPaint(window) {
  await window.probe('command', 'workbench.view.explorer');
  await window.page.locator('iframe.webview').waitFor({ state: 'detached' });
  const asked = Date.now();
  await window.probe('command', 'muster.agents.focus');
  return (await window.sidebar.locator('#root').evaluate(painted, '.archived')) - asked;
}

/** A word that no agent has is the worst case. */
async function archiveSearch(window, round) {
  const field = window.sidebar.getByRole('textbox');
  const shown = window.sidebar.locator('#root').evaluate(painted, '.no-match');
  const typed = Date.now();
  await field.fill(`zq${round}`);
  const ms = (await shown) - typed;
  await field.fill('');
  await window.sidebar.locator('.archived').first().waitFor();
  return ms;
}

async function turnSearch(window) {
  await window.probe('command', 'muster.search');
  await window.quickInput.waitFor();
  const shown = window.page.locator('body').evaluate(painted, '.quick-input-list .monaco-list-row');
  const typed = Date.now();
  await window.quickInput.fill(sentence(2));
  const ms = (await shown) - typed;
  await window.page.keyboard.press('Escape');
  await window.quickInput.waitFor({ state: 'hidden' });
  return ms;
}

async function measureAt(agents) {
  const editor = await startAsleep();
  const { window, storage } = editor;
  await withStore(editor, (store) => seedArchive(store, editor, agents));

  const bare = await memoryOf(window);
  const opening = await stallsDuring(window, () => wake(window).then(() => settle(window)));
  const [memory, size] = [await memoryOf(window), storeMb(storage)];
  const at = `${agents.toLocaleString('en')} agents`;
  report(`the longest stall at activation, ${at}`, opening.longest, 'ms', 100);
  exceed(
    `memory, ${at}, ${Math.round(size)} MB`,
    memory.resident,
    'the bare host',
    bare.resident,
    'MB',
    40 + 2 * size,
  );

  await window.showSidebar();
  const fifty = (input) => upTo(50).map(input);
  const times = {
    'the sidebar’s first paint': await medianOf(() => firstPaint(window)),
    'a search of the archive, shown': await medianOf((round) => archiveSearch(window, round)),
    'a search of all turns, shown': await medianOf(() => turnSearch(window)),
    'an archive page, by the API': await timeCall(
      window,
      'agents.list',
      fifty(() => ({
        state: 'archived',
        limit: 30,
        cursor: String(31 + Math.floor(Math.random() * (agents - 31))),
      })),
    ),
    'a search of all turns, by the API': await timeCall(
      window,
      'turns.search',
      fifty(() => ({ query: sentence(2), limit: 50 })),
    ),
    'a search that fills its page, by the API': await timeCall(
      window,
      'turns.search',
      fifty(() => ({ query: commonWord(), limit: 50 })),
    ),
  };
  return { editor, times, actions: await timeActions(editor) };
}

/** Long prompts fill the journal, until a snapshot has been made of it. */
async function stallInCompaction({ window }) {
  const agent = await window.close(await window.start({ isolate: false }));
  const stalls = await stallsDuring(window, async () => {
    for (const _ of upTo(300)) await window.send(agent, sentence(1500));
    await settle(window);
  });
  report('the longest stall while the journal fills and is compacted', stalls.longest, 'ms', 100);
}

async function stallInCascade({ window, repo }) {
  const edges = upTo(100_000).map((index) => edgeOf('w0', `f${index}`));
  const file = {
    ...fileOf('g0'),
    edges,
    nodes: ['w0', ...edges.map(({ to }) => to)].map((id) => nodeOf(id)),
  };
  const { id: taskId } = await window.call('tasks.import', { file, cwd: repo, profile: 'toy' });
  await settle(window);
  const request = { taskId, id: 'w0', mode: 'permanent', reason: 'Wrong', expectedState: 'done' };
  const stalls = await stallsDuring(window, () => window.call('workers.delete', request));
  report('the longest stall in a cascade of 100,000 nodes, which the user asks for', stalls.longest, 'ms');
}

export default async function () {
  const small = await measureAt(100);
  await cleanUp();
  const large = await measureAt(10_000);
  for (const [what, ms] of Object.entries(large.times)) {
    compare(`${what}, 10,000 agents and 100,000 turns`, ms, '100 agents', small.times[what], 2);
  }
  const growth = (what) => large.actions[what] / small.actions[what];
  for (const what of Object.keys(large.actions).sort((a, b) => growth(b) - growth(a))) {
    compare(what, large.actions[what], '100 agents', small.actions[what]);
  }
  await stallInCompaction(large.editor);
  await stallInCascade(large.editor);
}
