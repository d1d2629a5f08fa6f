import type { SetupState } from '../protocol/worktrees';
import type { Reader } from '../storage/transaction';

export type Worktree = {
  id: string;
  path: string;
  branch: string;
  commonDir: string;
  /** What its commits are judged against: the ref that was checked out, or a commit if none was. */
  base: string;
  createdAt: string;
  removedAt: string | null;
  /** A branch that the user brought is never deleted. */
  ownsBranch: 0 | 1;
  /** The agent or job that it is being made for, until that one points to it. */
  madeFor: string | null;
  /** The agent that it was given to, which may have been deleted since, and its folder inside. */
  ownerId: string | null;
  ownerCwd: string | null;
  /** The first port of its range. */
  port: number | null;
  /** The checkout that its included files come from. */
  source: string | null;
  setup: SetupState;
  setupCommand: string;
  setupOutput: string;
  /** Its work when last looked at, as a commit, and where that left the base. */
  work: string | null;
  fork: string | null;
  changedFiles: number;
  addedLines: number;
  deletedLines: number;
  /** JSON: the files in which that work conflicts with the base. */
  baseConflicts: string;
  reviewedTree: string | null;
  /** The last commit to be squashed into the base, and the commit that it became. */
  squashedFrom: string | null;
  squashedAs: string | null;
};

export function findWorktree(reader: Reader, id: string | null): Worktree | undefined {
  return id === null ? undefined : reader.get<Worktree>('SELECT * FROM worktrees WHERE id = ?', id);
}

export const getWorktree = (reader: Reader, id: string) => findWorktree(reader, id) as Worktree;
