import * as vscode from 'vscode';
import type { Handlers } from '../protocol/action';
import type { AgentFile } from '../protocol/belongings';
import type { editorActions } from '../protocol/view';
import { runOn } from './commands';
import { dataFileHandlers } from './data-files';
import { showChanges } from './diffs';
import { showError } from './failures';
import { showJobLog } from './job-log';
import { exportTask } from './task-commands';
import type { MusterWindow } from './window';
import { worktreeEditorHandlers } from './worktree-commands';

/** What a webview can ask of the editor itself. */
export function editorHandlers(window: MusterWindow): Handlers<typeof editorActions> {
  const { engine, pages, t } = window;
  const report = (error: unknown) => showError(t, error);

  return {
    ...dataFileHandlers(window),
    ...worktreeEditorHandlers(window),
    'editor.run': async ({ command }) => void (await vscode.commands.executeCommand(`muster.${command}`)),
    'editor.runOn': ({ command, agentIds }) => runOn(window, command, agentIds).catch(report),
    'editor.openPage': ({ page }) => pages.open(page),
    'editor.closePage': ({ page }) => pages.close(page),
    'editor.makeRoom': async () => vscode.commands.executeCommand('workbench.action.closeSidebar'),
    'editor.openPath': ({ path }) => openPath(path).catch(report),
    'editor.exportTask': ({ id }) => exportTask(window, id),
    'editor.showJobLog': async ({ id }) => showJobLog(await engine.call('jobs.get', { id })),

    async 'editor.showJobChanges'({ id }) {
      const { root, fork, changes } = await engine.call('jobs.changes', { id });
      if (changes.length === 0) void vscode.window.showInformationMessage(t('job.noChanges'));
      else await showChanges(t('job.changesTitle'), root, fork, changes);
    },

    async 'editor.attachFiles'({ agentId }) {
      const chosen = await vscode.window.showOpenDialog({
        canSelectMany: true,
        openLabel: t('composer.attach'),
      });
      const files: AgentFile[] = [];
      for (const { fsPath: path } of chosen ?? [])
        files.push(await engine.call('files.attach', { agentId, path }));
      return files;
    },
  };
}

async function openPath(path: string): Promise<void> {
  const uri = vscode.Uri.file(path);
  const isFolder = (await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory;
  if (isFolder) await vscode.commands.executeCommand('vscode.openFolder', uri, { forceNewWindow: true });
  else await vscode.commands.executeCommand('vscode.open', uri);
}
