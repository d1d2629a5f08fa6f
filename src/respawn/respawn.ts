import { asMusterError, type MusterError } from '../protocol/errors';

export type Conversation = 'resumed' | 'new';
export type Place = { cwd: string; worktreeGone: boolean };

/** What the recipe needs to know of the agent that it brings back. */
export type Absentee<Worktree> = {
  cwd: string;
  /** The same folder in the base repository. */
  baseCwd: string;
  worktree: Worktree | undefined;
  /** The conversation to resume; none if the agent never spoke, or the user wants a new one. */
  sessionId: string | undefined;
};

export type RespawnSteps<Worktree> = {
  isRunning(): Promise<boolean>;
  /** Whether the folder is really there, and really this repository's. */
  probe(worktree: Worktree): Promise<boolean>;
  /** Starts the CLI, and resolves once it has shown which conversation it is in. */
  start(place: Place, sessionId: string | undefined): Promise<Conversation>;
  putCardBack(place: Place): Promise<void>;
};

export type RespawnOutcome =
  | { kind: 'restored'; conversation: Conversation; worktreeGone: boolean }
  | { kind: 'already-live' }
  | { kind: 'failed'; error: MusterError };

/** The one way in which an agent comes back. It never makes a worktree. */
export async function respawn<Worktree>(
  agent: Absentee<Worktree>,
  steps: RespawnSteps<Worktree>,
): Promise<RespawnOutcome> {
  try {
    if (await steps.isRunning()) {
      await steps.putCardBack({ cwd: agent.cwd, worktreeGone: false });
      return { kind: 'already-live' };
    }

    const worktreeGone = agent.worktree !== undefined && !(await steps.probe(agent.worktree));
    const place = { cwd: worktreeGone ? agent.baseCwd : agent.cwd, worktreeGone };

    const conversation = await steps.start(place, agent.sessionId);
    await steps.putCardBack(place);
    return { kind: 'restored', conversation, worktreeGone };
  } catch (error) {
    return { kind: 'failed', error: asMusterError(error, 'launch-failed', 'launch.failed') };
  }
}
