import * as vscode from 'vscode';
import { jobOf } from '../protocol/needs';
import type { Need } from '../protocol/team';
import type { WindowCommand } from '../protocol/view';
import { adoptConversation } from './adopt';
import { showTerminal } from './agent-commands';
import { type Clicked, copyLink } from './links';
import { newAgent } from './new-agent';
import { agentItem } from './pick-agent';
import { plain } from './plain-text';
import { restoreBackup } from './restore-backup';
import { sendComments } from './review-comments';
import { searchTurns } from './search';
import { sendDiagnostic, sendFile, sendSelection } from './send-context';
import { SIDEBAR } from './sidebar';
import { exportTask, importTask, newTask } from './task-commands';
import type { MusterWindow } from './window';

export function windowCommands(
  window: MusterWindow,
): Record<WindowCommand, (clicked?: unknown) => Promise<unknown>> {
  return {
    newAgent: () => newAgent(window),
    newTask: () => newTask(window),
    importTask: () => importTask(window),
    restoreTeam: () => restoreTeam(window),
    restoreBackup: () => restoreBackup(window),
    nextAgent: () => goToNextAgent(window),
    quickActions: () => showQuickActions(window),
    adoptConversation: () => adoptConversation(window),
    search: () => searchTurns(window),
    sendSelection: () => sendSelection(window),
    sendFile: (clicked) => sendFile(window, clicked),
    sendDiagnostic: () => sendDiagnostic(window),
    showRoster,
    showWorktrees: async () => window.pages.open({ kind: 'worktrees', id: 'all' }),
    sendComments: () => sendComments(window),
    copyLink: (clicked) => copyLink(window, clicked as Clicked | undefined),
    async exportTask(clicked) {
      const id = (clicked as Clicked | undefined)?.taskId ?? window.pages.active()?.id;
      if (id) await exportTask(window, id);
    },
  };
}

async function restoreTeam({ engine, t }: MusterWindow): Promise<void> {
  const { restored, alreadyLive, failed } = await engine.call('agents.restoreTeam', {});
  const counts = { restored: restored.length, live: alreadyLive.length, failed: failed.length };
  const roster = await engine.call('agents.roster', { scope: 'window' });
  const isEmpty = counts.restored + counts.live + counts.failed === 0;
  // An empty report while agents are still stopped means that the user cancelled.
  if (isEmpty && roster.some(({ state }) => state === 'restorable')) return;
  const summary = t(isEmpty ? 'restore.nobody' : 'restore.report', counts);
  if (failed.length === 0) return void vscode.window.showInformationMessage(summary);

  const reasons = await Promise.all(
    failed.map(async ({ id, reason }) => `${(await engine.call('agents.get', { id })).name}: ${reason}`),
  );
  void vscode.window.showWarningMessage(plain([summary, ...reasons].join(' ')));
}

const showRoster = async () => vscode.commands.executeCommand(`${SIDEBAR}.focus`);

export async function goToNeed(window: MusterWindow, need: Need): Promise<void> {
  const jobId = jobOf(need);
  if (need.agentId === null || ['consent', 'setup', 'notification', 'chain'].includes(need.kind))
    await showRoster();
  else if (jobId) window.pages.open({ kind: 'agent', id: need.agentId, tab: 'work', at: jobId });
  else await showTerminal(window, await window.engine.call('agents.get', { id: need.agentId }));
}

let lastVisited: string | undefined;

/** Goes round what needs the user, with those who wait first. */
export async function goToNextAgent(window: MusterWindow): Promise<void> {
  const needs = await window.engine.call('needs.get', { scope: 'window' });
  const next = needs[(needs.findIndex(({ id }) => id === lastVisited) + 1) % needs.length];
  lastVisited = next?.id;
  if (next) await goToNeed(window, next);
  else vscode.window.setStatusBarMessage(window.t('next.nobody'), 4000);
}

async function showQuickActions(window: MusterWindow): Promise<void> {
  const { engine, t } = window;
  const roster = await engine.call('agents.roster', { scope: 'window' });
  const command = (icon: string, label: string, id: string) => ({
    label: `$(${icon}) ${label}`,
    run: () => vscode.commands.executeCommand(id),
  });

  const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { run?(): Thenable<unknown> }>([
    command('arrow-right', t('quick.next'), 'muster.nextAgent'),
    command('add', t('quick.new'), 'muster.newAgent'),
    ...(roster.some(({ state }) => state === 'restorable')
      ? [command('debug-restart', t('restore.button'), 'muster.restoreTeam')]
      : []),
    command('history', t('quick.reopen'), 'muster.reopenAgent'),
    command('search', t('quick.search'), 'muster.search'),
    command('layout-sidebar-left', t('quick.sidebar'), 'muster.showRoster'),
    { label: t('roster.title'), kind: vscode.QuickPickItemKind.Separator },
    ...roster
      .filter(({ state }) => state === 'active')
      .map((agent) => ({ ...agentItem(window, agent), run: () => showTerminal(window, agent) })),
  ]);
  await choice?.run?.();
}
