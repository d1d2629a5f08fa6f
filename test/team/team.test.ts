import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeRepository, until, write } from '../support/scratch';
import { toolsOf } from '../support/tools';
import { toyProfile, toySaw } from '../support/toy';
import { createWorld } from '../support/world';

async function setUp() {
  const world = createWorld();
  const window = await world.openWindow();
  const start = (name, more = {}) => window.start({ name, isolate: false, ...more });
  const [ada, bo] = await Promise.all([start('Ada'), start('Bo')]);

  return {
    ...{ ...world, window, start, ada, bo },
    tools: await toolsOf(ada),
    delegate: (text, more = {}) =>
      window.call('delegations.create', { from: ada.id, to: bo.id, text, ...more }),
    stateOf: async ({ id }) =>
      (await window.call('delegations.list', { agentId: ada.id })).items.find((each) => each.id === id).state,
    answer: () => window.turnWhere(ada, ({ source, state }) => source === 'answer' && state === 'completed'),
    async keepBusy(agent) {
      await window.send(agent, 'ask');
      await window.reach(agent, { status: 'waiting' });
    },
  };
}

describe('messages', () => {
  it('arrive once, as a turn that names its sender, after the receiver was busy, closed and restarted', async () => {
    const { window, tools, ada, bo, keepBusy } = await setUp();
    await keepBusy(bo);
    await tools.call('send_message', { to: 'bo', text: 'while busy' });
    await window.close(bo);
    await tools.call('send_message', { to: bo.id, text: 'while closed' });

    const reopening = window.reopen(bo);
    const last = await tools.call('send_message', { to: 'Bo', text: 'while restarting' });
    await reopening;
    await window.call('agents.update', { id: bo.id, queueHeld: false });

    assert.deepEqual((await window.settled({ ...last, agentId: bo.id })).sender, { id: ada.id, name: 'Ada' });
    const delivered = toySaw(bo, 'prompt').slice(1);
    assert.deepEqual(
      delivered.map((text) => text.split('\n').at(-1)),
      ['while busy', 'while closed', 'while restarting'],
    );
    assert.match(delivered[0], /colleague "Ada"/);
  });

  it('that were read from the inbox do not come again as turns', async () => {
    const { window, tools, bo, pty, keepBusy } = await setUp();
    await keepBusy(bo);
    await tools.call('send_message', { to: 'Bo', text: 'hello' });

    const inbox = await toolsOf(bo);
    assert.deepEqual(
      (await inbox.call('read_inbox')).messages.map(({ text }) => text),
      ['hello'],
    );
    assert.deepEqual((await inbox.call('read_inbox')).messages, []);
    pty.type(bo.pid, 'y');
    await window.ask(bo, 'last');
    assert.deepEqual(toySaw(bo, 'prompt'), ['ask', 'last']);
  });

  it('stop after 12 hops also when both agents read and answer within one turn', async () => {
    const { ada, bo, keepBusy } = await setUp();
    const pair = [ada, bo];
    await Promise.all(pair.map(keepBusy));
    const tools = await Promise.all(pair.map(toolsOf));
    const answer = async (hop) => {
      await tools[hop % 2].call('read_inbox');
      await tools[hop % 2].call('send_message', { to: pair[(hop + 1) % 2].id, text: 'and you?' });
    };

    for (let hop = 0; hop < 12; hop += 1) await answer(hop);
    await assert.rejects(answer(12), /12 times/);
  });

  it('stop after 12 hops, with the user told, until the user prompts', async () => {
    const { window, ada, bo } = await setUp();
    const pair = [ada, bo];
    const tools = await Promise.all(pair.map(toolsOf));
    const pass = async (hop) => {
      const to = pair[(hop + 1) % 2];
      await window.settled({
        ...(await tools[hop % 2].call('send_message', { to: to.id, text: `hop ${hop}` })),
        agentId: to.id,
      });
    };

    for (let hop = 0; hop < 12; hop += 1) await pass(hop);
    await assert.rejects(pass(12), /12 times/);
    await assert.rejects(tools[0].call('start_job', { prompt: 'true' }), /12 times/);
    assert.deepEqual(
      (await window.needs('chain')).map(({ agentId }) => agentId),
      [ada.id],
    );

    await window.ask(ada, 'go on');
    await pass(12);
  });
});

describe('an agent’s tools', () => {
  it('reach nobody in another project, and cannot delete an agent, approve or change a profile', async () => {
    const { tools, start, folder } = await setUp();
    const outsider = await start('Cy', { cwd: makeRepository(join(folder, 'blog')) });

    assert.deepEqual(
      (await tools.call('list_colleagues')).colleagues.map(({ name }) => name),
      ['Bo'],
    );
    for (const name of ['send_message', 'delegate']) {
      await assert.rejects(tools.call(name, { to: outsider.id, text: 'hello' }), /no colleague/);
    }
    await assert.rejects(tools.call('send_message', { to: 'Bo', text: 'hello', from: outsider.id }), /from/);
    await assert.rejects(tools.call('start_job', { prompt: 'true', profile: 'claude' }), /profile/);
    // Each tool that is added must be held against that rule, and then listed here.
    assert.deepEqual(await tools.names(), [
      ...[
        'list_colleagues',
        'send_message',
        'read_inbox',
        'delegate',
        'notify_user',
        'start_job',
        'check_jobs',
      ],
      ...['read_soul', 'update_soul', 'remember', 'publish_file'],
      ...['propose_automation', 'list_routines', 'cancel_automation', 'read_memory', 'rewrite_memory'],
      ...['write_rows', 'read_rows', 'set_widget', 'remove_widget', 'read_dashboard'],
      'check_worktree',
    ]);
  });

  it('reach a colleague on another profile only with the user’s consent, once for the pair', async () => {
    const { window, tools, start, profiles } = await setUp();
    Object.assign(profiles, { bold: toyProfile, bolder: toyProfile });
    const cy = await start('Cy', { profile: 'bold' });
    const [cysTools, send] = [await toolsOf(cy), (text) => tools.call('send_message', { to: 'Cy', text })];
    const answer = async (allow) =>
      window.call('consents.answer', { id: (await window.needs('consent'))[0].id, allow });

    await tools.call('delegate', { to: 'Cy', text: 'refused' });
    assert.deepEqual((await cysTools.call('read_inbox')).messages, []);
    await answer(false);
    assert.match(
      (
        await window.turnWhere(
          { id: (await window.call('agents.list', { query: 'Ada' })).items[0].id },
          ({ source }) => source === 'answer',
        )
      ).text,
      /did not allow/,
    );

    assert.match((await send('first')).note, /once the user allows/);
    await window.ask(cy, 'meanwhile');
    await answer(true);
    await window.settled({ ...(await send('second')), agentId: cy.id });
    assert.deepEqual(
      toySaw(cy, 'prompt').map((text) => text.split('\n').at(-1)),
      ['meanwhile', 'first', 'second'],
    );

    await window.call('agents.update', { id: cy.id, codingProfile: 'bolder' });
    assert.match((await send('third')).note, /once the user allows/);
  });

  it('notify the user, until that is dismissed', async () => {
    const { window, tools } = await setUp();
    const { id } = await tools.call('notify_user', { text: 'The build is red.' });
    assert.deepEqual(
      (await window.needs('notification')).map(({ text }) => text),
      ['The build is red.'],
    );
    await window.call('notifications.dismiss', { id });
    assert.deepEqual(await window.needs('notification'), []);
  });
});

describe('a delegation', () => {
  it('is outstanding until its turn settles, and its answer is copied to the sender', async () => {
    const { delegate, stateOf, answer, keepBusy, bo, pty, ada } = await setUp();
    await keepBusy(bo);
    const id = randomUUID();
    const delegation = await delegate('count the files', { id });
    assert.deepEqual(await delegate('count the files', { id }), delegation);
    assert.equal(await stateOf(delegation), 'outstanding');

    pty.type(bo.pid, 'y');
    assert.match((await answer()).text, /^echo: [\s\S]*count the files$/);
    assert.equal(await stateOf(delegation), 'answered');
    assert.match(toySaw(ada, 'prompt')[0], /colleague "Bo"/);
  });

  it('stays outstanding after a cancel, until its turn has stopped', async () => {
    const { window, delegate, stateOf, answer, bo } = await setUp();
    write(bo.home, { 'toy-deaf': '' });
    const delegation = await delegate('slow');
    await window.reach(bo, { status: 'working' });

    assert.equal((await window.call('delegations.cancel', { id: delegation.id })).state, 'outstanding');
    rmSync(join(bo.home, 'toy-deaf'));
    await answer();
    assert.equal(await stateOf(delegation), 'cancelled');
  });

  for (const how of ['closed', 'killed']) {
    it(`fails, running or queued, and tells its sender, when the receiver is ${how}`, async () => {
      const { window, delegate, stateOf, ada, bo, tools } = await setUp();
      write(bo.home, { 'toy-deaf': '' });
      const delegations = [await delegate('running'), await delegate('queued')];
      await window.reach(bo, { status: 'working' });

      await (how === 'closed' ? window.close(bo) : process.kill(bo.pid, 'SIGKILL'));
      await until(() => toySaw(ada, 'prompt').filter((text) => text.includes('closed or lost')).length === 2);
      assert.deepEqual(await Promise.all(delegations.map(stateOf)), ['failed', 'failed']);
      await assert.rejects(tools.call('delegate', { to: 'Bo', text: 'more' }), /not running/);
    });
  }

  it('is answered to a sender that was closed meanwhile, when it reopens', async () => {
    const { window, delegate, stateOf, answer, keepBusy, ada, bo, pty } = await setUp();
    await keepBusy(bo);
    const delegation = await delegate('count');
    await window.close(ada);
    pty.type(bo.pid, 'y');
    await until(async () => (await stateOf(delegation)) === 'answered');

    await window.reopen(ada);
    await answer();
  });

  it('goes one deep, with at most 12 outstanding', async () => {
    const { window, delegate, ada, bo } = await setUp();
    write(bo.home, { 'toy-deaf': '' });
    for (let count = 0; count < 12; count += 1) await delegate(`work ${count}`);
    await window.reach(bo, { status: 'working' });

    await assert.rejects(delegate('one more'), { key: 'delegation.tooMany' });
    await assert.rejects(
      (await toolsOf(bo)).call('delegate', { to: ada.id, text: 'back' }),
      /delegated again/,
    );
    await assert.rejects(window.call('delegations.create', { from: ada.id, to: ada.id, text: 'self' }), {
      code: 'invalid',
    });
  });
});

describe('what needs the user', () => {
  it('includes a setup command that waits to be allowed, as prompts wait with it', async () => {
    const { window, worktrees } = await setUp();
    worktrees.setup = 'true';
    const { id } = await window.start();
    assert.deepEqual(
      (await window.needs('setup')).map(({ agentId }) => agentId),
      [id],
    );
    await window.call('worktrees.skipSetup', { agentId: id });
    assert.deepEqual(await window.needs('setup'), []);
  });

  it('offers to continue an agent that was cut off, but not one that the user stopped', async () => {
    const { window, ada, bo } = await setUp();
    const [, stopped] = await Promise.all([ada, bo].map((agent) => window.send(agent, 'hang')));
    for (const agent of [ada, bo]) await window.reach(agent, { status: 'working' });
    await window.settled(await window.call('turns.stop', { id: stopped.id }));
    process.kill(ada.pid, 'SIGKILL');
    await window.reach(ada, { state: 'restorable' });
    await window.call('agents.restoreTeam', {});
    await window.reach(ada, { status: 'idle' });

    assert.deepEqual(
      (await window.needs('cutOff')).map(({ agentId }) => agentId),
      [ada.id],
    );
    assert.deepEqual(await window.call('agents.continue', { ids: [ada.id, bo.id] }), { continued: [ada.id] });
    await until(async () => (await window.needs('answer')).length === 1);
  });
});

describe('search', () => {
  it('finds prompts and replies in any script, of archived agents too, newest first', async () => {
    const { window, ada, bo } = await setUp();
    const texts = [
      'Fix the Café login',
      '请修复登录页面的问题',
      'ログイン画面を直して',
      'أَصلِح صفحة الدخول',
      'แก้ไขหน้าเข้าสู่ระบบ',
    ];
    for (const text of texts) await window.ask(ada, text);
    await window.ask(bo, 'login OR NOT');
    await window.close(ada);
    const find = async (query) => (await window.call('turns.search', { query })).items;

    for (const [index, query] of ['CAFE log', '登录', '画面', 'اصلح', 'ระบบ'].entries()) {
      assert.deepEqual(
        (await find(query)).map(({ excerpt, archived }) => [excerpt.includes(texts[index]), archived]),
        [[true, true]],
        query,
      );
    }
    assert.deepEqual(
      (await find('login')).map(({ agentName }) => agentName),
      ['Bo', 'Ada'],
    );
    assert.deepEqual(
      [(await find('echo')).length, (await find('题')).length, (await find('登面')).length],
      [6, 1, 0],
    );
    assert.deepEqual([(await find('OR NOT')).length, (await find('" * -(')).length], [1, 0]);
  });
});
