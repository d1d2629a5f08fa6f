import { MusterError } from '../protocol/errors';
import type { AgentRow } from '../records/agents';
import { openTurns } from '../records/turns';
import type { Reader } from '../storage/transaction';

/** Files must not change under a turn. */
export function requireAtRest(reader: Reader, { id, name }: AgentRow): void {
  const blockers = openTurns(reader, id).map((turn) => ({
    kind: 'turn',
    id: turn.id,
    label: turn.text.slice(0, 80),
  }));
  if (blockers.length > 0) throw new MusterError('blocked', 'agent.busy', { name }, { blockers });
}
