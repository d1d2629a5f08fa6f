import * as vscode from 'vscode';
import { describeStanding, STANDING_ICONS, standingOf } from '../locale/status';
import type { Agent } from '../protocol/agents';
import type { AgentCommandSpec } from './agent-commands';
import { noIcons } from './plain-text';
import type { MusterWindow } from './window';

type AgentItem = vscode.QuickPickItem & { agent: Agent };

export function agentItem({ t }: MusterWindow, agent: Agent): AgentItem {
  const archived = agent.state === 'archived';
  const place = agent.worktree?.branch ?? agent.cwd;
  return {
    agent,
    label: `$(${archived ? 'archive' : STANDING_ICONS[standingOf(agent)]}) ${noIcons(agent.name)}`,
    description: noIcons(archived ? place : `${describeStanding(t, agent)} · ${place}`),
  };
}

/** Asks which agent is meant. The archive is searched as the user types, since it can be very long. */
export async function pickAgent(
  window: MusterWindow,
  offers: AgentCommandSpec['offers'],
): Promise<Agent | undefined> {
  const { engine, t } = window;
  const searched = typeof offers === 'string';
  async function find(query: string): Promise<Agent[]> {
    const list = async (state: Agent['state']) => (await engine.call('agents.list', { state, query })).items;
    if (offers === 'archived') return list('archived');
    if (offers === 'all')
      return [...(await list('active')), ...(await list('restorable')), ...(await list('archived'))];
    return (await engine.call('agents.roster', {})).filter(offers);
  }

  const first = await find('');
  if (first.length === 0)
    return void vscode.window.showInformationMessage(t(searched ? `nobody.${offers}` : 'pick.none'));

  const picker = vscode.window.createQuickPick<AgentItem>();
  const show = (agents: Agent[]) => {
    picker.items = agents.map((agent) => ({
      ...agentItem(window, agent),
      alwaysShow: searched,
    }));
  };
  Object.assign(picker, { placeholder: t('pick.placeholder'), matchOnDescription: true });
  show(first);
  if (searched) picker.onDidChangeValue((query) => find(query).then(show, window.log.error));

  return new Promise<Agent | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.agent));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}
