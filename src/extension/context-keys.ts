import * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import type { Agent } from '../protocol/agents';
import type { ContextKey } from '../protocol/view';
import { installedProfiles } from '../providers/profiles';
import { profileSettings, workspaceFolders } from './host';
import { markStep } from './walkthrough';

const known = new Map<ContextKey, boolean>();

/** Tells the editor only of a change, as each one makes it work out its menus again. */
export function setKey(key: ContextKey, value: boolean): void {
  if (known.get(key) === value) return;
  known.set(key, value);
  void vscode.commands.executeCommand('setContext', `muster.${key}`, value);
  markStep(key, value);
}

/** Keeps the keys that say which commands apply, and how far the walkthrough has come. Only a commit wakes it. */
export function followRecords({ watch }: Engine, onError: (error: unknown) => void): vscode.Disposable {
  const seenClosed = new Set<string>();

  function onRoster(roster: Agent[]): void {
    const any = (key: ContextKey, test: (agent: Agent) => boolean) => setKey(key, roster.some(test));
    any('hasAgents', () => true);
    any('hasRunning', ({ pid }) => pid !== null);
    any('hasListeners', ({ acceptsPrompts }) => acceptsPrompts);
    any('hasWorktrees', ({ worktree }) => worktree !== null);
    any('hasAnswer', ({ lastTurn }) => lastTurn?.state === 'completed');
    any('hasReopened', ({ id }) => seenClosed.has(id));
  }

  function onArchive({ items: [latest] }: { items: Agent[] }): void {
    if (latest) seenClosed.add(latest.id);
    setKey('hasArchived', latest !== undefined);
  }

  setKey('ready', true);
  const stops = [
    watch('agents.roster', { scope: 'all' }, onRoster, onError),
    watch('agents.list', { state: 'archived', limit: 1 }, onArchive, onError),
  ];
  return vscode.Disposable.from(...stops.map((dispose) => ({ dispose })));
}

/** Calls back at the moments when the user may have installed a program or mended a profile. */
export function onSetupChange(listener: () => void): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('muster') && listener(),
    ),
    vscode.window.onDidEndTerminalShellExecution(listener),
  );
}

export async function lookForCli(): Promise<void> {
  setKey('hasCli', (await installedProfiles(profileSettings())).length > 0);
}

export function followFolders(): vscode.Disposable {
  const look = () => setKey('hasFolder', workspaceFolders().length > 0);
  look();
  return vscode.workspace.onDidChangeWorkspaceFolders(look);
}

/** Looks for a CLI until there is one. It may be installed outside the editor, so a return to it counts too. */
export function awaitCli(): vscode.Disposable {
  const look = () => void (known.get('hasCli') || lookForCli());
  look();
  return vscode.Disposable.from(
    onSetupChange(look),
    vscode.window.onDidChangeWindowState(look),
    vscode.window.onDidCloseTerminal(look),
  );
}
