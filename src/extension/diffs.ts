import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Change } from '../worktrees/changes';
import { gitFailure, tryGit } from '../worktrees/git';

const SCHEME = 'muster-git';

/** A file as it was in a commit, as a read-only document. */
export const atCommit = (root: string, commit: string, path: string) =>
  vscode.Uri.file(join(root, path)).with({ scheme: SCHEME, query: JSON.stringify({ root, commit, path }) });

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
  const rows = changes.map(({ path, status }) => {
    const file = vscode.Uri.file(join(root, path));
    return [
      file,
      status === 'added' ? undefined : atCommit(root, commit, path),
      status === 'deleted' ? undefined : file,
    ];
  });
  await vscode.commands.executeCommand('vscode.changes', title, rows);
}
