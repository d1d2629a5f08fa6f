import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Handlers } from '../protocol/action';
import type { Agent } from '../protocol/agents';
import type { Owner, worktreeEditorActions } from '../protocol/worktrees';
import { portVariables } from '../worktrees/ports';
import { showDiff } from './diffs';
import { terminalTitle } from './terminal-title';
import { type MusterWindow, plain } from './window';

export function worktreeCommands(window: MusterWindow) {
  const onWorktree = (run: (agent: Agent) => Promise<unknown>) => ({
    offers: ({ worktree }: Agent) => worktree !== null,
    run: ([agent]: [Agent, ...Agent[]]) => run(agent),
  });
  return {
    reviewAgent: onWorktree(({ id }) => openReview(window, { agentId: id })),
    mergeAgent: onWorktree(async ({ id }) =>
      window.pages.open({ kind: 'agent', id, tab: 'changes', at: 'merge' }),
    ),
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
  const review = await engine.call('worktrees.review', { ...owner, seen: true });
  if (review.changes.length === 0) return void vscode.window.showInformationMessage(t('changes.none'));

  const name = owner.agentId
    ? (await engine.call('agents.get', { id: owner.agentId })).name
    : basename(review.root);
  await showDiff(t('review.title', { name }), review, owner);
}

/** Runs the project's command in a terminal of its own, and asks for the command if there is none yet. */
async function runProject({ engine, t }: MusterWindow, { id, name, cwd, project }: Agent): Promise<void> {
  const settings = vscode.workspace.getConfiguration('muster.worktrees', vscode.Uri.file(project));
  let command = settings.get<string>('run')?.trim();
  if (!command) {
    command = (await vscode.window.showInputBox({ title: t('run.ask'), placeHolder: 'npm run dev' }))?.trim();
    if (!command) return;
    if (vscode.workspace.workspaceFolders)
      await settings.update('run', command, vscode.ConfigurationTarget.Workspace);
  }

  const status = await engine.call('worktrees.get', { agentId: id });
  const env = portVariables(status?.ports ?? null);
  const terminal = vscode.window.createTerminal({ name: terminalTitle(t('run.name', { name })), cwd, env });
  terminal.show();
  terminal.sendText(command);

  // A server must not outlive the agent whose ports and folder it uses.
  const stop = engine.watch(
    'agents.get',
    { id },
    ({ state }) => state === 'archived' && terminal.dispose(),
    () => terminal.dispose(),
  );
  const closing = vscode.window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    stop();
    closing.dispose();
  });
}
