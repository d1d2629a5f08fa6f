import * as vscode from 'vscode';
import { followAgents } from './attention';
import { followRecords } from './context-keys';
import { workspaceFolders } from './host';
import type { registerSidebar } from './sidebar';
import { lookForStranded } from './stranded';
import type { MusterWindow } from './window';

/** Keeps all that shows this window's agents in step with them, and with the window's folders. */
export function followWindow(
  starting: Promise<MusterWindow>,
  sidebar: ReturnType<typeof registerSidebar>,
  onError: (error: unknown) => void,
): vscode.Disposable {
  let records: vscode.Disposable | undefined;
  let agents: vscode.Disposable | undefined;

  /** Only a commit wakes a watch, so those that keep to this window's projects start again. */
  function follow(window: MusterWindow): void {
    records ??= followRecords(window.engine, onError);
    agents?.dispose();
    agents = vscode.Disposable.from(followAgents(window, sidebar.setBadge), lookForStranded(window));
  }

  async function takeFolders(window: MusterWindow): Promise<void> {
    await window.engine.setFolders(workspaceFolders());
    follow(window);
    sidebar.redraw();
  }

  starting.then(follow).catch(onError);
  // A workspace's folders can arrive while the store is still opening.
  const folders = vscode.workspace.onDidChangeWorkspaceFolders(() =>
    starting.then(takeFolders).catch(onError),
  );

  return new vscode.Disposable(() => {
    for (const each of [folders, records, agents]) each?.dispose();
  });
}
