import type { Agent } from '../../protocol/agents';

export type TabProps = {
  agent: Agent;
  /** The record that the user came to see. */
  at: string | undefined;
  onMove(at: string | undefined): void;
  onDelete(): void;
};
