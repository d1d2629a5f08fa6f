import { until, write } from '../../support/scratch';
import { toolsOf } from '../../support/tools';
import { fileOf } from '../../tasks/support';

const REPLY = [
  'The cookie was set **after** the redirect. I moved it before, in `src/auth/session.js`, and added a test.',
  '### What changed',
  '- The cookie is set first\n- A [redirect](https://example.com/redirects) keeps its query',
  '```js\nresponse.cookie("session", session.id, { httpOnly: true, sameSite: "lax" });\n```',
  '| Case | Before | After |\n| --- | --- | --- |\n| New user | loops | signs in |',
].join('\n\n');

const SUMMARY = 'src/checkout/steps/payment/summary-of-the-order.js';

const SCRIPT = {
  'Upgrade the payment library': '[[run npm install payments@5]]',
  'Translate the emails': '[[fail]]',
  'Fix the login redirect loop':
    '[[hold login]] [[say The cookie was set after the redirect. I moved it before, in **session.js**.]]',
};

const NODES = {
  g1: { text: 'Find why checkout is slow' },
  w1: { text: 'Profile the cart and the payment step under a realistic load' },
  f1: { text: 'The cart is read three times for each request' },
  w2: { text: 'Inspect the cache' },
  x1: { text: 'Redis evicts every cart', withdrawn: { reason: 'The shop has no Redis', at: '2025-01-01' } },
  w3: { text: 'افحص استعلامات قاعدة البيانات', state: 'exhausted' },
  x2: { text: 'Orders have no index on customer_id' },
  h1: { text: 'Look at the database' },
};

/** A day's work, with something to show on every screen. `whileCalm` runs before anything goes wrong. */
export async function stage({ window, model, repo, folder }, whileCalm = async (_agent) => {}) {
  const { call } = window;
  model.addRule(({ prompt }) => SCRIPT[prompt]);
  const withClaude = (name, prompt) => window.create({ name, prompt, profile: 'claude' });
  const login = await withClaude('Login loop', 'Fix the login redirect loop');
  const payments = await withClaude('Payments', 'Upgrade the payment library');
  const checkout = await window.start({ name: 'Checkout speed', soul: 'Keep commits small.' });
  const archived = await window.start({ name: 'Remove the old banner from every page of the shop' });
  const fresh = await window.start({ name: 'مراجعة الترجمة', isolate: false });
  write(archived.cwd, { 'notes.md': '' });
  await window.close(archived);

  const removed = await window.start({ name: 'Document the cart API' });
  write(removed.cwd, { 'cart.md': '' });
  await window.close(removed);
  const { items: worktrees } = await call('worktrees.list', {});
  await call('worktrees.remove', { id: worktrees.find(({ agent }) => agent?.id === removed.id).id });

  await until(() => model.holds('login'));
  write(login.cwd, { 'src/auth/session.js': 'cookie();\n', 'README.md': '# The shop\n' });
  model.release('login');
  await window.reach(login, { status: 'idle', unread: true });
  await window.reach(payments, { status: 'waiting' });
  await whileCalm(login);
  await window.ask(login, 'Translate the emails');

  await stageWork(window, checkout, fresh);
  await stageFigures(window, checkout);
  await stageTrouble(window, fresh, payments);
  write(folder, { 'sales.csv': 'day;sum\n03/01/2025;1,5\n' });

  const importTask = (file) => call('tasks.import', { file, cwd: repo, profile: 'toy' });
  const task = await importTask(fileOf('w1>f1>w2>x1 f1>w3 w1>x2 g1 h1', NODES));
  const newTask = await importTask({ ...fileOf('g1', NODES), title: 'Find every slow page of the shop' });
  return { login, payments, checkout, archived, fresh, task, newTask, folder };
}

async function stageWork(window, agent, colleague) {
  const { call } = window;
  const agentId = agent.id;
  await window.ask(agent, `Say this back.\n\n${REPLY}`);
  await window.ask(agent, 'هل أضفت اختبارًا للملف `src/cart.js`؟');
  write(agent.cwd, { 'README.md': '# A shop\n', [SUMMARY]: '1\n' });
  await call('soul.update', { ...(await call('soul.get', { agentId })), agentId, text: 'Measure first.' });

  const job = await call('jobs.create', { agentId, prompt: 'echo Profiled the cart. | tee profile.txt' });
  await window.jobIn(job, 'review');
  await window.send(agent, 'hang');
  await window.reach(agent, { status: 'working' });
  await window.send(agent, 'Then add a benchmark for the cart, and compare it with last week’s figures');
  await call('delegations.create', { from: colleague.id, to: agentId, text: 'Check the prices' });

  await call('automations.create', { agentId, prompt: 'Run the benchmark', schedule: { cron: '0 9 1 1 *' } });
  const tools = await toolsOf(agent);
  await tools.call('propose_automation', {
    prompt: 'Look for slow queries',
    schedule: { everySeconds: 86_400 },
  });
}

async function stageTrouble(window, sender, guarded) {
  await (await toolsOf(sender)).call('delegate', { to: guarded.name, text: 'Refund the test orders' });

  const rival = await window.start({ name: 'Receipts' });
  write(rival.cwd, { [SUMMARY]: '2\n' });
  await window.ask(rival, 'Add the tax to the summary');

  const crashed = await window.start({ name: 'Search index', isolate: false });
  process.kill(crashed.pid, 'SIGKILL');
  await window.reach(crashed, { state: 'restorable' });

  await window.probe('setting', 'muster.worktrees.setup', 'npm ci && cp ../shop/.env.example .env');
  await window.start({ name: 'Emails' });
}

async function stageFigures({ call }, { id: agentId }) {
  const series = ['visits', 'carts', 'orders'];
  const columns = [{ name: 'day', type: 'date' }, ...series.map((name) => ({ name, type: 'number' }))];
  const rows = [1, 2, 3, 4, 5].map((day) => ({
    ...{ day: `2025-01-0${day}`, visits: 91_500 + day * 7300 },
    ...{ carts: 60_000 - day * 4100, orders: day * 6200.5 },
  }));
  await call('datasets.write', { agentId, name: 'traffic', columns, rows });
  for (const [title, kind, more] of [
    ['Orders today', 'number', { columns: ['orders'] }],
    ['Traffic', 'line', { x: 'day', columns: series }],
    ['By day', 'bar', { x: 'day', columns: series }],
    ['All figures', 'table', {}],
  ])
    await call('widgets.set', { agentId, dataset: 'traffic', title, kind, ...more });
}
