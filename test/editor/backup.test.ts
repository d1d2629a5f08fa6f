import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/scratch';
import { shows, startEditor } from './support/editor';

describe('after a reinstall', () => {
  it('Muster offers its last backup, and restoring it brings the agents back', async () => {
    const editor = await startEditor({ rigs: [] });
    const ada = await editor.window.start({ name: 'Ada' });
    const backups = join(editor.home, 'backups');
    await until(
      () =>
        existsSync(backups) &&
        readdirSync(backups, { recursive: true }).some((path) => /Z.backup\.json$/.test(path)),
    );

    await editor.crash();
    rmSync(join(editor.profile, 'User', 'globalStorage', 'muster.muster'), { recursive: true });
    const window = await editor.openWindow();

    const offer = window.toast('store was erased or damaged');
    await shows(offer, 'with 1 agent or task');
    await window.screenshot('backup-offer');
    await offer.getByRole('button', { name: 'Restore…' }).click();
    await window.quickRow('The last before the store was erased').waitFor();
    await window.screenshot('backup-pick');
    await window.quickRow('The last before the store was erased').click();

    const dialog = window.page.locator('.monaco-dialog-box');
    await shows(dialog, 'Deleted agents and tasks stay deleted');
    await window.screenshot('backup-confirm');
    await dialog.getByRole('button', { name: 'Restore' }).click();
    await window.toast('is restored').waitFor();
    assert.equal((await window.reach(ada, { state: 'restorable' })).name, 'Ada');
  });
});
