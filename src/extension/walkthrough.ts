import * as vscode from 'vscode';
import type { ContextKey } from '../protocol/view';

export const WALKTHROUGH = 'muster.muster#start';

const STEPS: Partial<Record<ContextKey, string>> = {
  hasCli: 'cli',
  hasFolder: 'folder',
  hasRunning: 'agent',
  hasAnswer: 'answer',
  hasArchived: 'close',
  hasReopened: 'reopen',
};

/**
 * The editor loads walkthroughs at their first use, and never ticks a step whose key was true before
 * that. So it is told outright. The word on the first step also makes it load them, without which a
 * new profile opens the editor's own walkthrough in place of this one.
 */
export function markStep(key: ContextKey, done: boolean): void {
  // The other steps stay done, as closing an agent does not undo having started it.
  if (!STEPS[key] || (!done && key !== 'hasCli')) return;
  const command = done ? 'welcome.markStepComplete' : 'welcome.markStepIncomplete';
  // While it is still loading, the editor keeps the mark and yet rejects.
  vscode.commands.executeCommand(command, `${WALKTHROUGH}#${STEPS[key]}`).then(undefined, () => {});
}
