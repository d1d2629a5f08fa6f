import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { read, until, write } from '../support/scratch';
import { gone, shows, startEditor } from './support/editor';
import { chooseFile } from './support/workbench';

const step = (tool, input) => `⟦call ${tool} ${JSON.stringify(input)}⟧`;

async function openTab(window, name) {
  await window.palette('Muster: Open Agent Settings');
  await window.quickRow('Scout').click();
  await window.view.getByRole('tab', { name }).click();
}

describe('routines and dashboards, by clicks', () => {
  it('has an automation prompt a real CLI, whose rows reach the open chart', async () => {
    const { window, model } = await startEditor();
    const { view } = window;
    const agent = await window.start({ profile: 'claude' });

    const columns = [
      { name: 'day', type: 'date' },
      { name: 'visits', type: 'number' },
    ];
    const title = '<img src=x> Visits';
    const prompt = step('write_rows', { name: 'visits', rows: [{ day: '2025-01-02', visits: 4711 }] });
    await window.ask(
      agent,
      [
        step('write_rows', { name: 'visits', columns, rows: [{ day: '2025-01-01', visits: 12 }] }),
        step('set_widget', { title, dataset: 'visits', kind: 'line', x: 'day', columns: ['visits'] }),
      ].join(' '),
    );

    await openTab(window, 'Routines');
    await view.getByRole('button', { name: 'New automation' }).click();
    await view.getByRole('textbox', { name: 'Prompt' }).fill(`[[hold chart]] ${prompt}`);
    await view.getByRole('combobox', { name: 'When' }).selectOption('at');
    // The field holds whole minutes, and this one is not over.
    await view
      .getByLabel('Date and time')
      .fill(
        await window.page.evaluate(() =>
          new Date(Date.now() + 20_000).toLocaleString('sv').slice(0, 16).replace(' ', 'T'),
        ),
      );
    await shows(view.locator('.box'), 'Next:');
    await view.getByRole('button', { name: 'Save' }).click();
    await shows(view.locator('.rows'), 'Once');

    await view.getByRole('tab', { name: 'Dashboard' }).click();
    await view.getByRole('img', { name: `${title}: line chart of 1 point` }).waitFor();
    model.release('chart');
    await view.getByRole('img', { name: `${title}: line chart of 2 points` }).waitFor();
    await shows(view.locator('.u-legend'), '4,711');
    assert.equal((await window.turns(agent)).at(-1).source, 'automation');
  });

  it('imports a file after asking what it leaves open, exports it, and deletes it', async () => {
    const { window, folder } = await startEditor({ rigs: [] });
    const { view } = window;
    await window.start();
    write(folder, { 'sales.csv': 'Sales\n\nday;note;sum\n03/01/2025;=1+1;1,5\n' });

    await openTab(window, 'Dashboard');
    await view.getByRole('button', { name: 'Import a file' }).click();
    await chooseFile(window, join(folder, 'sales.csv'));
    const dialog = view.getByRole('dialog');
    await dialog.getByRole('button', { name: 'Import' }).click();
    await shows(dialog, 'may be 2025-01-03 or 2025-03-01');
    await dialog.getByRole('combobox', { name: 'Dates' }).selectOption('dayFirst');

    await dialog.getByRole('button', { name: 'Import' }).click();
    await shows(view.locator('.cells'), 'Jan 3, 2025');
    await shows(view.locator('.notice'), 'Row 1 was left out');

    await view.getByRole('button', { name: 'Export' }).click();
    await chooseFile(window, join(folder, 'out.csv'));
    await until(
      () => existsSync(join(folder, 'out.csv')) && read(folder, 'out.csv').includes(`2025-01-03,"'=1+1",1.5`),
    );

    await view.getByRole('button', { name: 'Delete dataset' }).click();
    await shows(dialog, 'Its 1 row is removed.');
    await dialog.getByRole('button', { name: 'Delete dataset' }).click();
    await gone(view.locator('.cells'));
  });
});
