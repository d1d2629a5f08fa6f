import * as vscode from 'vscode';
import { checkSetup } from '../engine/checkup';
import { createEngine, type Engine } from '../engine/engine';
import { createApi, type MusterApi } from './api';
import { registerCommands } from './commands';
import { awaitCli, followFolders } from './context-keys';
import { registerCommitDocuments } from './diffs';
import { editorHandlers } from './editor-actions';
import { createLog } from './failures';
import { followWindow } from './follow-window';
import { createHost, workspaceFolders } from './host';
import { registerJobLogs } from './job-log';
import { loadLanguage, offerReloadForLanguage } from './language';
import { registerLinks } from './links';
import { registerPages } from './pages';
import { showingProgress } from './progress';
import { describeDamage, offerBackup, showDamage } from './restore-backup';
import { registerReviewComments } from './review-comments';
import { setupCommands } from './setup-commands';
import { createSetupPage } from './setup-page';
import { registerSidebar } from './sidebar';
import { EditorTerminals } from './terminals';
import type { ViewHost } from './webview';
import type { MusterWindow } from './window';

let starting: Promise<Engine> | undefined;

export function activate(context: vscode.ExtensionContext): MusterApi {
  const { language, catalogue, t } = loadLanguage(context);
  const channel = vscode.window.createOutputChannel('Muster', { log: true });
  const log = createLog(channel, t);
  const terminals = new EditorTerminals();
  const host = createHost(context, terminals, log);
  const storage = context.globalStorageUri.fsPath;

  starting = createEngine({
    host,
    storage,
    folders: workspaceFolders(),
    t,
    onDamage(damage) {
      channel.error(describeDamage(t.english, damage));
      showDamage(t, damage);
      window.then(offerBackup).catch(log.error);
    },
  });
  const window = starting.then(
    (engine): MusterWindow => ({
      engine: { ...engine, call: showingProgress(engine.call, t) },
      memory: context.workspaceState,
      ...{ terminals, pages, t, log },
    }),
  );

  const views: ViewHost = {
    ...{ language, catalogue, t },
    assets: vscode.Uri.joinPath(context.extensionUri, 'dist'),
    backend: window.then((ready) => ({ engine: ready.engine, editor: editorHandlers(ready) })),
  };
  const pages = registerPages(views);
  const sidebar = registerSidebar(views);
  const showSetup = createSetupPage(views, () =>
    checkSetup({ host, storage, t, health: async () => (await window).engine.backups.health() }),
  );
  context.subscriptions.push(channel, terminals, sidebar, pages);
  context.subscriptions.push(
    ...registerCommands(window, setupCommands(t, log, showSetup), t),
    registerLinks(window, t),
    awaitCli(),
    followFolders(),
    followWindow(window, sidebar, log.error),
    registerJobLogs(starting, t),
    registerCommitDocuments(),
    registerReviewComments(context.workspaceState, t),
    offerReloadForLanguage(t),
  );

  Promise.all([window, views.backend])
    .then(([ready]) => offerBackup(ready))
    .catch(log.error);

  return createApi(starting, t);
}

export async function deactivate(): Promise<void> {
  await (await starting?.catch(() => undefined))?.dispose();
}
