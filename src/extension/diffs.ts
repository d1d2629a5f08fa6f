import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Change, Diff, Owner } from '../protocol/worktrees';
import { gitFailure, tryGit } from '../worktrees/git';

const SCHEME = 'muster-git';

/** A file as it was in a commit, as a read-only document. */
const atCommit = (root: string, commit: string, path: string, review?: Reviewed) =>
  vscode.Uri.file(join(root, path)).with({
    scheme: SCHEME,
    query: JSON.stringify({ root, commit, path, review }),
  });

/** Whose work a document of a review shows, and whether it is the base's side. */
type Reviewed = { owner: Owner; old: boolean };

export function reviewedIn({ scheme, query }: vscode.Uri): (Reviewed & { path: string }) | undefined {
  const { path, review } = scheme === SCHEME ? JSON.parse(query) : { path: '', review: undefined };
  return review && { ...review, path };
}

export function registerCommitDocuments(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent({ query }) {
      const { root, commit, path } = JSON.parse(query);
      const result = await tryGit(root, ['cat-file', 'blob', '--end-of-options', `${commit}:${path}`]);
      if (result.code !== 0) throw gitFailure(result);
      return result.stdout;
    },
  });
}

/** Opens the multi-file diff of a folder against a commit. */
export async function showChanges(
  title: string,
  root: string,
  commit: string,
  changes: Change[],
): Promise<void> {
  const onDisk = (path: string) => vscode.Uri.file(join(root, path));
  await openDiff(title, changes, (path) => atCommit(root, commit, path), onDisk);
}

/** Opens the diff of two commits, which stays as it is while the agent goes on. With an owner it takes comments. */
export function showDiff(title: string, { root, from, to, changes }: Diff, owner?: Owner): Promise<void> {
  const side = (commit: string, old: boolean) => (path: string) =>
    atCommit(root, commit, path, owner && { owner, old });
  return openDiff(title, changes, side(from, true), side(to, false));
}

type Side = (path: string) => vscode.Uri;

async function openDiff(title: string, changes: Change[], before: Side, after: Side): Promise<void> {
  const rows = changes.map(({ path, status }) => [
    after(path),
    status === 'added' ? undefined : before(path),
    status === 'deleted' ? undefined : after(path),
  ]);
  await vscode.commands.executeCommand('vscode.changes', title, rows);
}
