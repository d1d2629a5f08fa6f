import * as vscode from 'vscode';
import type { Need } from '../protocol/team';
import { settings } from './host';
import { plain } from './plain-text';
import type { MusterWindow } from './window';
import { goToNeed, goToNextAgent } from './window-commands';

const GATHER_MS = 1500;

/** What the user caused by themselves is no news. */
const NEWS = {
  approval: 'waiting',
  waiting: 'waiting',
  consent: 'waiting',
  setup: 'waiting',
  failure: 'failed',
  answer: 'finished',
  job: 'job',
  notification: 'said',
  chain: 'chain',
} as const;
const newsOf = ({ kind }: Need) => (kind in NEWS ? NEWS[kind as keyof typeof NEWS] : undefined);

/** Tells the user when an agent out of sight needs them. Only the window with its terminal does. */
export function createNotifier(window: MusterWindow) {
  const { engine, terminals, t } = window;
  const since = Date.now();
  let known: Set<string> | undefined;
  let gathered: Need[] = [];
  let timer: NodeJS.Timeout | undefined;

  async function isInSight(need: Need): Promise<boolean> {
    const inTerminal = ['approval', 'waiting', 'failure', 'answer'].includes(need.kind);
    if (!inTerminal || !vscode.window.state.focused || need.agentId === null) return false;
    if (need.kind === 'approval' && need.approval.jobId !== null) return false;
    const terminal = terminals.get((await engine.call('agents.get', { id: need.agentId })).pid);
    return terminal !== undefined && terminal === vscode.window.activeTerminal;
  }

  /** An unread answer comes back with its agent after a restart, and was told of before. */
  async function isOld({ kind, agentId }: Need): Promise<boolean> {
    if (kind !== 'answer' || agentId === null) return false;
    const { lastTurn } = await engine.call('agents.get', { id: agentId });
    return Date.parse(lastTurn?.endedAt ?? '') < since;
  }

  async function announce(): Promise<void> {
    const needs: Need[] = [];
    const candidates = gathered;
    [gathered, timer] = [[], undefined];
    for (const need of candidates) if (!(await isInSight(need)) && !(await isOld(need))) needs.push(need);
    const [first] = needs;
    if (!first || !settings().get('notifications', true)) return;

    const text = 'text' in first ? first.text : '';
    const message =
      needs.length === 1
        ? t(`notify.${newsOf(first) ?? 'waiting'}`, { name: first.agentName, text })
        : t('notify.many', {
            count: needs.length,
            names: [...new Set(needs.map(({ agentName }) => agentName))].slice(0, 5),
          });

    const [show, mute] = [t('notify.show'), t('notify.mute')];
    const choice = await vscode.window.showInformationMessage(plain(message), show, mute);
    if (choice === mute) await settings().update('notifications', false, vscode.ConfigurationTarget.Global);
    if (choice === show) await (needs.length === 1 ? goToNeed(window, first) : goToNextAgent(window));
  }

  return {
    dispose: () => clearTimeout(timer),
    update(needs: Need[]): void {
      const keyOf = ({ kind, id }: Need) => `${kind} ${id}`;
      const isNew = (need: Need) => known !== undefined && !known.has(keyOf(need));
      const fresh = needs.filter(
        (need) => isNew(need) && newsOf(need) && engine.hasClaim(need.agentId ?? ''),
      );

      const latest = new Set(needs.map(keyOf));
      // News that is over before it was told is no news.
      gathered = [...gathered.filter((need) => latest.has(keyOf(need))), ...fresh];
      known = latest;
      if (gathered.length > 0) timer ??= setTimeout(() => announce().catch(window.log.error), GATHER_MS);
    },
  };
}
