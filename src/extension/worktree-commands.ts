import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Handlers } from '../protocol/action';
import type { Agent } from '../protocol/agents';
import type { Owner, worktreeEditorActions } from '../protocol/worktrees';
import { showDiff } from './diffs';
import { plain } from './plain-text';
import { withProgress } from './progress';
import { runProject } from './run-project';
import { type MusterWindow, markRead } from './window';

export function worktreeCommands(window: MusterWindow) {
  const onWorktree = (run: (agent: Agent) => Promise<unknown>) => ({
    offers: ({ worktree }: Agent) => worktree !== null,
    run: ([agent]: [Agent, ...Agent[]]) => run(agent),
  });
  return {
    reviewAgent: onWorktree(async (agent) => {
      await openReview(window, { agentId: agent.id });
      await markRead(window, agent);
    }),
    mergeAgent: onWorktree(async (agent) => {
      window.pages.open({ kind: 'agent', id: agent.id, tab: 'changes', at: 'merge' });
      await markRead(window, agent);
    }),
    runProject: onWorktree((agent) => runProject(window, agent)),
  };
}

export function worktreeEditorHandlers(window: MusterWindow): Handlers<typeof worktreeEditorActions> {
  const { engine, t } = window;
  return {
    'editor.review': (owner) => openReview(window, owner),
    'editor.showTurn': async ({ id }) =>
      showDiff(t('review.turnTitle'), await engine.call('turns.diff', { id })),

    async 'editor.push'(input) {
      const { remote, url } = await engine.call('worktrees.push', input);
      if (url) void vscode.env.openExternal(vscode.Uri.parse(url));
      else void vscode.window.showInformationMessage(plain(t('push.done', { remote })));
    },
  };
}

async function openReview({ engine, t }: MusterWindow, owner: Owner): Promise<void> {
  const review = await withProgress(t, { title: 'progress.review' }, () =>
    engine.call('worktrees.review', { ...owner, seen: true }),
  );
  if (review.changes.length === 0) return void vscode.window.showInformationMessage(t('changes.none'));

  const name = owner.agentId
    ? (await engine.call('agents.get', { id: owner.agentId })).name
    : basename(review.root);
  await showDiff(t('review.title', { name }), review, owner);
}
