import * as vscode from 'vscode';
import type { Agent } from '../protocol/agents';
import { showError } from './failures';
import { workspaceFolders } from './host';
import { plain } from './plain-text';
import { withProgress } from './progress';
import type { MusterWindow } from './window';

/** The window that this one replaced holds its claims for about five seconds more. */
const OLD_WINDOW_MS = 10_000;

/** Offers to restart those of these agents whose terminals no open window has. It cuts a turn off, so it asks. */
export async function offerRestart({ engine, t }: MusterWindow, agents: Agent[]): Promise<void> {
  const stranded = agents.filter(({ id }) => engine.stranded.has(id));
  const [first] = stranded;
  if (!first) return;

  const message = t('stranded.offer', { count: stranded.length, name: first.name });
  if (!(await vscode.window.showWarningMessage(plain(message), t('stranded.restart')))) return;
  await withProgress(t, { title: 'progress.restoreTeam' }, () =>
    Promise.all(
      stranded.map(({ id }) => engine.stranded.restartHere(id).catch((error) => showError(t, error))),
    ),
  );
}

/** Looks once, soon after the window or a folder has opened, for this project's agents. */
export function lookForStranded(window: MusterWindow): vscode.Disposable {
  async function look(): Promise<void> {
    if (workspaceFolders().length === 0) return;
    await offerRestart(window, await window.engine.call('agents.roster', { scope: 'window' }));
  }
  const timer = setTimeout(() => look().catch(window.log.error), OLD_WINDOW_MS);
  return new vscode.Disposable(() => clearTimeout(timer));
}
