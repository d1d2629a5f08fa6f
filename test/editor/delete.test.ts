import assert from 'node:assert/strict';
import { until } from '../support/scratch';
import { gone, shows, startEditor } from './support/editor';

async function isWhollyVisible(locator, { width, height }) {
  const box = await locator.boundingBox();
  const insideFrame = await locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
  });
  return (
    insideFrame && box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height
  );
}

const takesClicks = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

for (const viewport of [
  { width: 1440, height: 1000 },
  { width: 390, height: 844 },
]) {
  describe(`deleting an agent at ${viewport.width}×${viewport.height}`, () => {
    async function assertUsable(dialog) {
      await shows(dialog, 'Removed');
      for (const part of [dialog, ...(await dialog.locator('.dialog-foot vscode-button').all())])
        await until(
          () => isWhollyVisible(part, viewport),
          () => part.boundingBox(),
        );
    }

    it('is cancelled, refused and then done from its page, and leaves a stale page that says so', async () => {
      const { window } = await startEditor({ viewport });
      const { view, page, sidebar } = window;
      const [ada, bo] = [await window.start({ name: 'Ada' }), await window.start({ name: 'Bo' })];
      await window.send(ada, 'ask');
      await window.reach(ada, { status: 'waiting' });
      const dialog = view.getByRole('dialog', { name: 'Delete “Ada”?' });

      await window.palette('Muster: Delete Agent');
      await window.quickRow('Ada').click();
      await assertUsable(dialog);
      await shows(dialog.locator('vscode-button:focus'), 'Cancel');
      await page.keyboard.press('Escape');
      await gone(dialog);

      const open = () => view.locator('.tab-body').getByRole('button', { name: 'Delete agent' }).click();
      await open();
      await dialog.waitFor();
      assert.equal(await takesClicks(view.getByRole('tab').last()), false);
      await dialog.getByRole('button', { name: 'Cancel' }).click();
      await gone(dialog);
      assert.equal(await takesClicks(view.getByRole('tab').last()), true);
      assert.equal((await window.get(ada)).pid, ada.pid);

      await open();
      await shows(dialog, '1 turn, queued or past');
      await dialog.getByRole('button', { name: 'Delete agent' }).click();
      await shows(dialog.getByRole('alert'), 'Ada has live work, so nothing was deleted.');
      await dialog.getByRole('button', { name: 'Turn “ask”' }).waitFor();
      await assertUsable(dialog);

      await window.probe('type', ada.pid, 'y');
      await gone(dialog.locator('.blockers'));
      await dialog.getByRole('button', { name: 'Try again' }).click();
      await window.card('Bo').waitFor();
      await gone(window.card('Ada'));
      await gone(page.locator('.tabs-container .tab', { hasText: 'Ada' }));
      assert.equal((await window.ask(bo, 'hello')).state, 'completed');
      assert.equal(await sidebar.locator('.archived').count(), 0);

      await window.probe('command', 'workbench.action.closeSidebar');
      await window.probe('command', 'muster.openAgentSettings', { agentIds: [bo.id] });
      await view.getByRole('textbox', { name: 'Name' }).waitFor();
      await window.call('agents.delete', { id: bo.id, name: 'Bo' });
      await view.getByRole('heading', { name: 'Agent not found' }).waitFor();
    });

    it('is done from the ✕ on an archived row', async () => {
      const { window } = await startEditor({ viewport });
      for (const name of ['Ada', 'Bo']) await window.close(await window.start({ name }));
      await window.showSidebar();

      await window.archived('Ada').getByTitle('Delete permanently').first().click();
      const dialog = window.sidebar.getByRole('dialog', { name: 'Delete “Ada”?' });
      await shows(dialog.locator('vscode-button:focus'), 'Cancel');
      await assertUsable(dialog);
      await dialog.getByRole('button', { name: 'Delete agent' }).click();

      await Promise.all([gone(dialog), gone(window.archived('Ada'))]);
      assert.deepEqual(
        (await window.call('agents.list', {})).items.map(({ name }) => name),
        ['Bo'],
      );
    });
  });
}

describe('an agent’s settings', () => {
  it('keep the user’s text on a stale save, and show and undo a change', async () => {
    const { window } = await startEditor();
    const { view } = window;
    const { id: agentId } = await window.start({ soul: 'First' });
    await window.probe('command', 'muster.openAgentSettings', { agentIds: [agentId] });

    await shows(view.locator('summary'), 'Revision 1');
    const soul = view.getByRole('textbox', { name: /standing instructions, from its next start/ });
    await window.until({ id: agentId }, async () => (await soul.inputValue()) === 'First');
    await soul.fill('Mine');
    await window.call('soul.update', { agentId, text: 'Theirs', revision: 1 });
    await view.getByRole('button', { name: 'Save soul' }).click();
    await shows(view.getByRole('alert'), 'The soul has changed');
    assert.equal(await soul.inputValue(), 'Mine');

    await view.getByRole('button', { name: 'Save mine anyway' }).click();
    await view.locator('summary', { hasText: 'Revision 3' }).click();
    await shows(view.locator('details .diff .removed'), 'Theirs');
    await view.getByRole('button', { name: 'Undo this change' }).click();
    await window.until({ id: agentId }, async () => (await soul.inputValue()) === 'Theirs');

    await view.getByRole('textbox', { name: 'Name' }).fill('Ranger');
    await view.getByRole('combobox', { name: 'CLI for its jobs' }).selectOption('claude');
    await view.getByRole('button', { name: 'Save', exact: true }).click();
    assert.equal((await window.reach({ id: agentId }, { name: 'Ranger' })).coding.profile, 'claude');
  });
});
