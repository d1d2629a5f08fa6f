import * as vscode from 'vscode';
import { needsUser } from '../protocol/agents';
import type { WindowCommand } from '../protocol/view';
import { showTerminal } from './agent-commands';
import { newAgent } from './new-agent';
import { agentItem } from './pick-agent';
import { SIDEBAR } from './sidebar';
import { type MusterWindow, plain } from './window';

export function windowCommands(window: MusterWindow): Record<WindowCommand, () => Promise<unknown>> {
  return {
    newAgent: () => newAgent(window),
    restoreTeam: () => restoreTeam(window),
    nextAgent: () => goToNextAgent(window),
    quickActions: () => showQuickActions(window),
    showLog: async () => window.log.show(),
  };
}

async function restoreTeam({ engine, t }: MusterWindow): Promise<void> {
  const { restored, alreadyLive, failed } = await engine.call('agents.restoreTeam', {});
  const counts = { restored: restored.length, live: alreadyLive.length, failed: failed.length };
  const summary = t(
    counts.restored + counts.live + counts.failed === 0 ? 'restore.nobody' : 'restore.report',
    counts,
  );
  if (failed.length === 0) return void vscode.window.showInformationMessage(summary);

  const reasons = await Promise.all(
    failed.map(async ({ id, reason }) => `${(await engine.call('agents.get', { id })).name}: ${reason}`),
  );
  void vscode.window.showWarningMessage(plain([summary, ...reasons].join(' ')));
}

/** Goes round the agents that wait, and then those with something unread. */
export async function goToNextAgent(window: MusterWindow): Promise<void> {
  const needy = (await window.engine.call('agents.roster', { scope: 'window' })).filter(needsUser);
  needy.sort((a, b) => Number(b.status === 'waiting') - Number(a.status === 'waiting'));

  const current = needy.findIndex(({ pid }) => window.terminals.get(pid) === vscode.window.activeTerminal);
  const next = needy[(current + 1) % needy.length];
  if (next) await showTerminal(window, next);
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
    command('layout-sidebar-left', t('quick.sidebar'), `${SIDEBAR}.focus`),
    { label: t('roster.title'), kind: vscode.QuickPickItemKind.Separator },
    ...roster
      .filter(({ state }) => state === 'active')
      .map((agent) => ({ ...agentItem(window, agent), run: () => showTerminal(window, agent) })),
  ]);
  await choice?.run?.();
}
