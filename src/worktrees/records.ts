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
};

export function findWorktree(reader: Reader, id: string | null): Worktree | undefined {
  return id === null ? undefined : reader.get<Worktree>('SELECT * FROM worktrees WHERE id = ?', id);
}
