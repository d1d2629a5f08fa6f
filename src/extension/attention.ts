import * as vscode from 'vscode';
import type { Agent } from '../protocol/agents';
import { createNotifier } from './notifications';
import { createStatusBar } from './status-bar';
import type { MusterWindow } from './window';

/** Keeps the status bar, the sidebar's badge and notifications in step with the agents. */
export function followAgents(window: MusterWindow, setBadge: (count: number, tooltip: string) => void) {
  const { engine, terminals, t, log } = window;
  const statusBar = createStatusBar(t);
  const notifier = createNotifier(window);
  let roster: Agent[] = [];

  function showRoster(latest: Agent[]): void {
    roster = latest;
    statusBar.update(roster);
  }

  const showCount = ({ length: count }: unknown[]) => setBadge(count, t('status.badge', { count }));
  const watches = [
    engine.watch('agents.roster', { scope: 'window' }, showRoster, log.error),
    engine.watch('needs.get', { scope: 'window' }, showCount, log.error),
    engine.watch('needs.get', { scope: 'all' }, notifier.update, log.error),
  ];

  // Turning to an agent's terminal is reading its answer.
  const reading = vscode.window.onDidChangeActiveTerminal((terminal) => {
    const agent = terminal && roster.find(({ pid, unread }) => unread && terminals.get(pid) === terminal);
    if (agent) engine.call('agents.update', { id: agent.id, unread: false }).catch(log.error);
  });

  return vscode.Disposable.from(statusBar, notifier, reading, ...watches.map((dispose) => ({ dispose })));
}
