import * as vscode from 'vscode';
import { english } from '../../l10n/en';
import { createEngine, type Engine } from '../engine/engine';
import { createTranslator } from '../locale/translator';
import { createApi, type MusterApi } from './api';
import { followRoster } from './attention';
import { editorHandlers, registerCommands } from './commands';
import { createHost, workspaceFolders } from './host';
import { registerSidebar } from './sidebar';
import { EditorTerminals } from './terminals';
import { createLog, type MusterWindow } from './window';

let starting: Promise<Engine> | undefined;

export function activate(context: vscode.ExtensionContext): MusterApi {
  const [language, catalogue] = ['en', english];
  const t = createTranslator(language, catalogue);
  const channel = vscode.window.createOutputChannel('Muster', { log: true });
  const log = createLog(channel, t);
  const terminals = new EditorTerminals();

  starting = createEngine({
    host: createHost(context, terminals, log),
    storage: context.globalStorageUri.fsPath,
    folders: workspaceFolders(),
    t,
    onDamage(damage) {
      channel.error(t('store.damaged', damage));
      void vscode.window.showErrorMessage(t('store.damaged', damage));
    },
  });
  const window = starting.then((engine): MusterWindow => ({ engine, terminals, t, log }));

  const backend = window.then((ready) => ({ engine: ready.engine, editor: editorHandlers(ready) }));
  const sidebar = registerSidebar({
    assets: vscode.Uri.joinPath(context.extensionUri, 'dist'),
    language,
    catalogue,
    t,
    backend,
  });
  context.subscriptions.push(channel, terminals, sidebar, ...registerCommands(window, t));

  Promise.all([window, backend])
    .then(([ready]) => {
      const folders = vscode.workspace.onDidChangeWorkspaceFolders(() =>
        ready.engine.setFolders(workspaceFolders()).then(sidebar.redraw),
      );
      context.subscriptions.push(folders, followRoster(ready, sidebar.setBadge));
    })
    .catch(log.error);

  return createApi(starting, t);
}

export async function deactivate(): Promise<void> {
  await (await starting?.catch(() => undefined))?.dispose();
}
