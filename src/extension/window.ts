import * as vscode from 'vscode';
import type { Log } from '../agents/host';
import type { Engine } from '../engine/engine';
import { describeFailure, type Translate } from '../locale/translator';
import type { Agent } from '../protocol/agents';
import { isCancelled, MusterError } from '../protocol/errors';
import type { Pages } from './pages';
import type { EditorTerminals } from './terminals';

/** What the editor's doors to Muster share. */
export type MusterWindow = {
  engine: Engine;
  terminals: EditorTerminals;
  pages: Pages;
  t: Translate;
  log: WindowLog;
  /** What this workspace remembers. */
  memory: vscode.Memento;
};

export type WindowLog = Log & { show(): void };

export async function markRead({ engine }: MusterWindow, { id, unread }: Agent): Promise<void> {
  if (unread) await engine.call('agents.update', { id, unread: false });
}

/** A notification turns `[label](command:…)` into a link that runs it, so others' text must hold none. */
export const plain = (text: string) => text.replaceAll('](', ']\u200b(');

/** Labels in lists and the status bar turn `$(name)` into an icon. */
export const noIcons = (text: string) => text.replace(/\$\([a-z0-9-]+(~[a-z]+)?\)/gi, '\\$&');

/** The command that leads towards mending a failure, as a notification's button. */
function remediesFor(t: Translate, error: unknown): { title: string; command: string }[] {
  const key = error instanceof MusterError ? error.key : '';
  if (key === 'task.needsFolder') return [{ title: t('remedy.openFolder'), command: 'vscode.openFolder' }];
  if (key === 'profile.noneInstalled')
    return [{ title: t('remedy.installCli'), command: 'muster.installCli' }];
  const isSetup = /^(profile|store)\./.test(key) || key === 'git.missing';
  return isSetup ? [{ title: t('remedy.check'), command: 'muster.checkSetup' }] : [];
}

export function showError(t: Translate, error: unknown): void {
  if (isCancelled(error)) return;
  void vscode.window
    .showErrorMessage(plain(describeFailure(t, error).message), ...remediesFor(t, error))
    .then((choice) => choice && vscode.commands.executeCommand(choice.command));
}

export function createLog(channel: vscode.LogOutputChannel, t: Translate): WindowLog {
  let lastStoreFailure: string | undefined;

  return {
    show: () => channel.show(),
    info: (message) => channel.info(message),
    error(error) {
      if (!(error instanceof MusterError))
        return channel.error(error instanceof Error ? error : String(error));

      const { message } = describeFailure(t.english, error);
      if (message === lastStoreFailure) return;
      channel.error(message);

      // Nothing is being saved, which the user must know. It would repeat at every event.
      if (error.code !== 'storage-failed') return;
      lastStoreFailure = message;
      showError(t, error);
    },
  };
}
