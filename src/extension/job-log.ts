import { type FSWatcher, mkdirSync, watch } from 'node:fs';
import * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import type { Translate } from '../locale/translator';
import type { Job } from '../protocol/jobs';

const SCHEME = 'muster-job';
const REDRAW_MS = 200;

export async function showJobLog({ id }: Job): Promise<void> {
  await vscode.window.showTextDocument(
    vscode.Uri.from({ scheme: SCHEME, path: `/job-${id.slice(0, 8)}.log`, query: id }),
  );
}

/** A job's log as a read-only document, which follows its output for as long as it is open. */
export function registerJobLogs(starting: Promise<Engine>, t: Translate): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const watchers = new Map<string, FSWatcher>();

  function follow(uri: vscode.Uri, folder: string): void {
    let isDue = false;
    const redraw = () => {
      isDue = false;
      changed.fire(uri);
    };
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const watcher = watch(folder, () => {
      if (!isDue) setTimeout(redraw, REDRAW_MS);
      isDue = true;
    });
    watchers.set(
      uri.query,
      watcher.on('error', () => watcher.close()),
    );
  }

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      async provideTextDocumentContent(uri) {
        const engine = await starting;
        const { id, folder } = await engine.call('jobs.get', { id: uri.query });
        if (!watchers.has(id)) follow(uri, folder);

        const steps = await engine.call('jobs.log', { id });
        return steps
          .map(({ kind, text }) => (kind === 'text' ? text : `[${t(`step.${kind}`)}] ${text}`))
          .join('\n');
      },
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      if (uri.scheme !== SCHEME) return;
      watchers.get(uri.query)?.close();
      watchers.delete(uri.query);
    }),
    { dispose: () => watchers.forEach((watcher) => void watcher.close()) },
  );
}
