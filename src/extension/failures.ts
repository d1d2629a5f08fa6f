import * as vscode from 'vscode';
import type { Log } from '../agents/host';
import { describeFailure, type Translate } from '../locale/translator';
import { isCancelled, MusterError } from '../protocol/errors';
import { plain } from './plain-text';

export type WindowLog = Log & { show(): void };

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
