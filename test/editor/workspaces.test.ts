import assert from 'node:assert/strict';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { makeRepository, read, until, write } from '../support/scratch';
import { shows, startEditor } from './support/editor';
import { offered } from './support/workbench';

async function addFolder({ probe, quickInput, quickRow, page }, path) {
  await probe('command', 'workbench.action.addRootFolder');
  await quickRow('..').waitFor();
  await quickInput.fill(`${path}/`);
  await quickRow('.git').waitFor();
  await page
    .locator('.quick-input-widget')
    .getByRole('button', { name: /^(OK|Add)$/ })
    .click();
}

/** On a quick start, code-server opens a new workspace without reading its file. It reads it when it changes. */
async function ensureFolders(window) {
  const [path, count] = await window.probe(
    'run',
    String(({ vscode: { workspace } }) => [
      workspace.workspaceFile.fsPath,
      workspace.workspaceFolders.length,
    ]),
  );
  if (count === 0) await window.load(async () => appendFileSync(path, '\n'));
}

describe('workspaces', () => {
  it('works in an empty window, and as folders are added to it', async () => {
    const { window, repo, folder, home } = await startEditor({ rigs: [], folder: null });
    const { page, sidebar, quickInput, quickRow } = window;
    await window.showSidebar();
    assert.ok(!(await offered(window, 'New')).includes('New Task'));
    await sidebar.getByRole('button', { name: 'New Task' }).click();
    await window.toast('Open a folder').getByRole('button', { name: 'Open Folder' }).waitFor();

    await sidebar.getByRole('button', { name: 'New Agent' }).click();
    await quickInput.fill('Think');
    await quickRow('Start “Think”').click();
    await shows(window.card('Think'), 'echo: Think');
    assert.ok((await window.call('agents.roster', {}))[0].cwd.startsWith(join(home, 'workspaces')));

    const blog = makeRepository(join(folder, 'blog'));
    write(blog, { '.vscode/settings.json': '{ "muster.worktrees.run": "echo blog >> ran" }' });
    const writer = await window.start({ name: 'Writer', cwd: blog });
    const clerk = await window.start({ name: 'Clerk' });
    await window.ask(clerk, 'hello');

    // The first folder makes it another workspace, to which a browser's terminals do not follow.
    await window.load(() => addFolder(window, repo));
    await ensureFolders(window);
    await window.showSidebar();
    await window.toast('terminal of Clerk').waitFor();
    await window.toast('terminal of Clerk').getByRole('button', { name: 'Restart Here' }).click();
    await until(async () => (await window.probe('terminals')).length === 1);
    assert.equal((await window.ask(clerk, 'again')).reply, 'echo: again');
    const { cwd, sessionId } = await window.get(clerk);
    assert.deepEqual(
      [cwd, sessionId, (await window.get(writer)).pid],
      [clerk.cwd, clerk.sessionId, writer.pid],
    );

    // The second comes without a reload, and brings its agents into the sidebar.
    assert.equal(await window.card('Writer').count(), 0);
    await addFolder(window, blog);
    await shows(window.card('Writer'), 'blog · ');

    await window.palette('Muster: New Agent');
    await quickInput.fill('Edit');
    await quickRow('Folder').click();
    await quickRow('blog').click();
    await quickRow('Start “Edit”').waitFor();
    await quickRow('Start “Edit”').click();
    await shows(window.card('Edit'), 'echo: Edit');
    const editing = (await window.call('agents.roster', {})).at(-1);
    assert.equal(editing.project, blog);

    // The folder's own command is shown before its first run, and not again.
    const run = () => window.card('Edit').getByRole('button', { name: 'Run', exact: true }).click();
    const ran = () => existsSync(join(editing.cwd, 'ran')) && read(editing.cwd, 'ran');
    const dialog = page.getByRole('dialog').filter({ hasText: 'echo blog >> ran' });
    await run();
    await dialog.waitFor();
    await dialog.getByRole('button', { name: 'Cancel' }).click();
    await run();
    await dialog.getByRole('button', { name: 'Allow and run' }).click();
    await until(() => ran() === 'blog\n');
    await run();
    await until(() => ran() === 'blog\nblog\n');
  });
});
