import * as vscode from 'vscode';
import { type Agent, needsUser } from '../protocol/agents';
import { createNotifier } from './notifications';
import { createStatusBar } from './status-bar';
import type { MusterWindow } from './window';

/** Keeps the status bar, the sidebar's badge and notifications in step with the roster. */
export function followRoster(window: MusterWindow, setBadge: (count: number, tooltip: string) => void) {
  const { engine, terminals, t, log } = window;
  const statusBar = createStatusBar(t);
  const notifier = createNotifier(window);
  let roster: Agent[] = [];

  function update(latest: Agent[]): void {
    roster = latest;
    statusBar.update(roster);
    const count = roster.filter(needsUser).length;
    setBadge(count, t('status.badge', { count }));
  }

  // Turning to an agent's terminal is reading its answer.
  const reading = vscode.window.onDidChangeActiveTerminal((terminal) => {
    const agent = terminal && roster.find(({ pid, unread }) => unread && terminals.get(pid) === terminal);
    if (agent) engine.call('agents.update', { id: agent.id, unread: false }).catch(log.error);
  });

  return vscode.Disposable.from(
    statusBar,
    notifier,
    reading,
    {
      dispose: engine.watch('agents.roster', { scope: 'window' }, update, log.error),
    },
    {
      dispose: engine.watch('agents.roster', { scope: 'all' }, notifier.update, log.error),
    },
  );
}
