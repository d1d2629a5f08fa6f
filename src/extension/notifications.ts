import * as vscode from 'vscode';
import { standingOf } from '../locale/status';
import type { Agent } from '../protocol/agents';
import { showTerminal } from './agent-commands';
import { settings } from './host';
import { type MusterWindow, plain } from './window';
import { goToNextAgent } from './window-commands';

const GATHER_MS = 1500;

type News = 'waiting' | 'failed' | 'finished';

function newsOf(agent: Agent): News | undefined {
  const standing = standingOf(agent);
  if (standing === 'waiting' || standing === 'finished') return standing;
  return standing === 'failed' && agent.unread ? standing : undefined;
}

/** Tells the user when an agent out of sight waits, fails or finishes. Only the window with its terminal does. */
export function createNotifier(window: MusterWindow) {
  const { engine, terminals, t } = window;
  let known: Map<string, string> | undefined;
  const gathered = new Map<string, Agent>();
  let timer: NodeJS.Timeout | undefined;

  const inSight = ({ pid }: Agent) =>
    vscode.window.state.focused &&
    vscode.window.activeTerminal !== undefined &&
    vscode.window.activeTerminal === terminals.get(pid);

  async function announce(): Promise<void> {
    const agents = [...gathered.values()].filter((agent) => !inSight(agent));
    gathered.clear();
    timer = undefined;
    const [first] = agents;
    if (!first || !settings().get('notifications', true)) return;

    const count = (news: News) => agents.filter((agent) => newsOf(agent) === news).length;
    const message =
      agents.length === 1
        ? t(`notify.${newsOf(first) ?? 'finished'}`, {
            name: first.name,
            reason: first.lastTurn?.error ?? '',
          })
        : t('notify.many', {
            waiting: count('waiting'),
            failed: count('failed'),
            finished: count('finished'),
          });

    const [show, mute] = [t('notify.show'), t('notify.mute')];
    const choice = await vscode.window.showInformationMessage(plain(message), show, mute);
    if (choice === mute) await settings().update('notifications', false, vscode.ConfigurationTarget.Global);
    if (choice === show) await (agents.length === 1 ? showTerminal(window, first) : goToNextAgent(window));
  }

  return {
    dispose: () => clearTimeout(timer),
    update(roster: Agent[]): void {
      const latest = new Map(roster.map((agent) => [agent.id, `${newsOf(agent)} ${agent.lastTurn?.id}`]));
      for (const agent of roster) {
        const isNew = known !== undefined && known.get(agent.id) !== latest.get(agent.id);
        // News that is over before it was told is no news.
        if (!newsOf(agent)) gathered.delete(agent.id);
        else if (isNew && engine.hasClaim(agent.id)) gathered.set(agent.id, agent);
      }
      for (const id of gathered.keys()) if (!latest.has(id)) gathered.delete(id);
      known = latest;
      if (gathered.size > 0) timer ??= setTimeout(() => announce().catch(window.log.error), GATHER_MS);
    },
  };
}
