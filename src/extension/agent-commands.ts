import * as vscode from 'vscode';
import { describeFailure } from '../locale/translator';
import type { Agent } from '../protocol/agents';
import { MusterError } from '../protocol/errors';
import type { AgentCommand } from '../protocol/view';
import { plain, terminalTitle } from './plain-text';
import { offerRestart } from './stranded';
import { type MusterWindow, markRead } from './window';
import { worktreeCommands } from './worktree-commands';

export type AgentCommandSpec = {
  /** Which agents the palette offers. */
  offers: 'all' | 'archived' | ((agent: Agent) => boolean);
  run(agents: [Agent, ...Agent[]]): Promise<unknown>;
};

const isActive = (agent: Agent) => agent.state === 'active';
const any = () => true;

export function agentCommands(window: MusterWindow): Record<AgentCommand, AgentCommandSpec> {
  const { engine, terminals, t } = window;
  const ask = async (title: string, value?: string) =>
    (await vscode.window.showInputBox({ title, value }))?.trim();
  const openPage =
    (place: { tab: string; deleting?: boolean }) =>
    async ([{ id }]: [Agent, ...Agent[]]) =>
      window.pages.open({ kind: 'agent', id, ...place });

  return {
    ...worktreeCommands(window),
    showTerminal: { offers: isActive, run: ([agent]) => showTerminal(window, agent) },
    openAgent: { offers: 'all', run: openPage({ tab: 'conversation' }) },
    openAgentSettings: { offers: 'all', run: openPage({ tab: 'settings' }) },
    deleteAgent: { offers: 'all', run: openPage({ tab: 'settings', deleting: true }) },
    closeAgent: { offers: any, run: (agents) => closeAgents(window, agents) },
    reopenAgent: { offers: 'archived', run: ([agent]) => reopenAgent(window, agent) },

    openShell: {
      offers: any,
      run: async ([{ name, cwd }]) =>
        vscode.window.createTerminal({ name: terminalTitle(t('shell.name', { name })), cwd }).show(),
    },

    openWindow: {
      offers: any,
      run: async ([{ cwd }]) =>
        vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(cwd), { forceNewWindow: true }),
    },

    promptAgent: {
      offers: (agent) => agent.acceptsPrompts,
      async run([{ id, name }]) {
        const text = await ask(t('prompt.title', { name }));
        if (text) await engine.call('turns.send', { agentId: id, text });
      },
    },

    renameAgent: {
      offers: any,
      async run([agent]) {
        const name = await ask(t('field.name'), agent.name);
        if (!name) return;
        await engine.call('agents.update', { id: agent.id, name });

        // Only the active terminal can be renamed.
        const terminal = terminals.get(agent.pid);
        terminal?.show(true);
        if (terminal)
          await vscode.commands.executeCommand('workbench.action.terminal.renameWithArg', {
            name: terminalTitle(name),
          });
      },
    },
  };
}

export async function showTerminal(window: MusterWindow, agent: Agent): Promise<void> {
  const { terminals, pages, log } = window;
  const terminal = terminals.get(agent.pid);
  if (terminal) terminal.show();
  // Its terminal is in another window, or it has none.
  else pages.open({ kind: 'agent', id: agent.id, tab: 'conversation' });
  offerRestart(window, [agent]).catch(log.error);
  await markRead(window, agent);
}

async function closeAgents({ engine, t }: MusterWindow, agents: Agent[]): Promise<void> {
  const busy = agents.filter(({ status, lastTurn }) => status === 'working' || lastTurn?.endedAt === null);
  if (busy.length > 0) {
    const question = t('close.question', { count: busy.length, name: busy[0]?.name ?? '' });
    const options = { modal: true, detail: t('close.detail', { count: busy.length }) };
    if (!(await vscode.window.showWarningMessage(plain(question), options, t('close.confirm')))) return;
  }

  const results = await Promise.allSettled(agents.map(({ id }) => engine.call('agents.close', { id })));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

export async function reopenAgent(
  window: MusterWindow,
  { id, name }: Pick<Agent, 'id' | 'name'>,
  fresh = false,
): Promise<void> {
  const { engine, t } = window;
  try {
    const { agent } = await engine.call('agents.reopen', { id, fresh });
    await showTerminal(window, agent);
  } catch (error) {
    if (!(error instanceof MusterError) || error.details?.offer !== 'fresh') throw error;
    const text = t('archive.failed', { reason: describeFailure(t, error).message });
    const message = t('notify.said', { name, text });
    if (await vscode.window.showErrorMessage(plain(message), t('archive.fresh'))) {
      await reopenAgent(window, { id, name }, true);
    }
  }
}
