import * as vscode from 'vscode';
import { showTerminal } from './agent-commands';
import { type MusterWindow, noIcons } from './window';

export async function adoptConversation(window: MusterWindow): Promise<void> {
  const { engine, t } = window;
  const progress = { location: vscode.ProgressLocation.Notification, title: t('adopt.looking') };
  const found = await vscode.window.withProgress(progress, () => engine.call('conversations.find', {}));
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
