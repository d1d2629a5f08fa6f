import type { Agent } from '../protocol/agents';
import type { Translate } from './translator';

export type Standing = Agent['status'] | 'finished' | 'failed' | 'interrupted';

/** An agent's status, with idle told apart by how its last turn ended. */
export function standingOf({ status, lastTurn, unread }: Agent): Standing {
  if (status !== 'idle') return status;
  if (lastTurn?.state === 'failed') return 'failed';
  if (lastTurn?.state === 'interrupted' || lastTurn?.state === 'cancelled') return 'interrupted';
  return unread ? 'finished' : 'idle';
}

/** Codicons, so that colour is never the only sign. */
export const STANDING_ICONS: Record<Standing, string> = {
  starting: 'loading',
  working: 'loading',
  waiting: 'bell-dot',
  idle: 'circle-large-outline',
  finished: 'pass-filled',
  failed: 'error',
  interrupted: 'debug-pause',
  unknown: 'question',
  stopped: 'debug-disconnect',
};

export const describeStanding = (t: Translate, agent: Agent) => t(`standing.${standingOf(agent)}`);
