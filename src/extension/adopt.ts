import { once } from 'node:events';
import * as vscode from 'vscode';
import { showTerminal } from './agent-commands';
import { noIcons } from './plain-text';
import { withProgress } from './progress';
import type { MusterWindow } from './window';

export async function adoptConversation(window: MusterWindow): Promise<void> {
  const { engine, t } = window;
  const found = await withProgress(t, { title: 'adopt.looking', cancellable: true }, (signal) =>
    // The search only reads, so there is no need to wait for its end.
    Promise.race([engine.call('conversations.find', {}), once(signal, 'abort').then(() => undefined)]),
  );
  if (!found) return;
  if (found.length === 0) return void vscode.window.showInformationMessage(t('adopt.none'));

  const choice = await vscode.window.showQuickPick(
    found.map((conversation) => ({
      conversation,
      label: noIcons(conversation.title.replace(/\s+/g, ' ')),
      description: `${noIcons(conversation.profile)} · ${t('time.short', { date: Date.parse(conversation.updatedAt) })}`,
    })),
    { placeHolder: t('adopt.placeholder'), matchOnDescription: true },
  );
  if (!choice) return;

  const { profile, sessionId, cwd } = choice.conversation;
  await showTerminal(window, await engine.call('agents.adopt', { profile, sessionId, cwd }));
}
