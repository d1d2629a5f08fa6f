import * as vscode from 'vscode';
import { createEngine, type Engine } from '../engine/engine';
import { createApi, type MusterApi } from './api';
import { followAgents } from './attention';
import { registerCommands } from './commands';
import { registerCommitDocuments } from './diffs';
import { editorHandlers } from './editor-actions';
import { createHost, workspaceFolders } from './host';
import { registerJobLogs } from './job-log';
import { loadLanguage, offerReloadForLanguage } from './language';
import { registerPages } from './pages';
import { registerReviewComments } from './review-comments';
import { registerSidebar } from './sidebar';
import { EditorTerminals } from './terminals';
import type { ViewHost } from './webview';
import { createLog, type MusterWindow } from './window';

let starting: Promise<Engine> | undefined;

export function activate(context: vscode.ExtensionContext): MusterApi {
  const { language, catalogue, t } = loadLanguage(context);
  const channel = vscode.window.createOutputChannel('Muster', { log: true });
  const log = createLog(channel, t);
  const terminals = new EditorTerminals();

  starting = createEngine({
    host: createHost(context, terminals, log),
    storage: context.globalStorageUri.fsPath,
    folders: workspaceFolders(),
    t,
    onDamage(damage) {
      channel.error(t.english('store.damaged', damage));
      const reason = t('reason.seeLog');
      void vscode.window.showErrorMessage(t('store.damaged', { ...damage, reason }));
    },
  });
  const window = starting.then((engine): MusterWindow => ({ engine, terminals, pages, t, log }));

  const views: ViewHost = {
    ...{ language, catalogue, t },
    assets: vscode.Uri.joinPath(context.extensionUri, 'dist'),
    backend: window.then((ready) => ({ engine: ready.engine, editor: editorHandlers(ready) })),
  };
  const pages = registerPages(views);
  const sidebar = registerSidebar(views);
  context.subscriptions.push(channel, terminals, sidebar, pages, ...registerCommands(window, t));
  context.subscriptions.push(
    registerJobLogs(starting, t),
    registerCommitDocuments(),
    registerReviewComments(context.workspaceState, t),
    offerReloadForLanguage(t),
  );

  Promise.all([window, views.backend])
    .then(([ready]) => {
      const folders = vscode.workspace.onDidChangeWorkspaceFolders(() =>
        ready.engine.setFolders(workspaceFolders()).then(sidebar.redraw),
      );
      context.subscriptions.push(folders, followAgents(ready, sidebar.setBadge));
    })
    .catch(log.error);

  return createApi(starting, t);
}

export async function deactivate(): Promise<void> {
  await (await starting?.catch(() => undefined))?.dispose();
}
