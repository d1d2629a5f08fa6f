import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { Handlers } from '../protocol/action';
import type { dashboardEditorActions } from '../protocol/dashboards';
import { slugOf } from '../protocol/naming';
import type { MusterWindow } from './window';

/** The editor's file dialogs, for importing and exporting a dataset. */
export function dataFileHandlers({ engine, t }: MusterWindow): Handlers<typeof dashboardEditorActions> {
  return {
    async 'editor.chooseDataFile'() {
      const chosen = await vscode.window.showOpenDialog({
        openLabel: t('import.confirm'),
        filters: { 'CSV, TSV, JSON': ['csv', 'tsv', 'txt', 'json'] },
      });
      return { path: chosen?.[0]?.fsPath ?? null };
    },

    async 'editor.exportDataset'({ id, name }) {
      const target = await vscode.window.showSaveDialog({
        defaultUri: vscode.Uri.joinPath(vscode.Uri.file(homedir()), `${slugOf(name)}.csv`),
        filters: { CSV: ['csv'], TSV: ['tsv'], JSON: ['json'] },
      });
      // The dialog has asked about a file that exists.
      if (target) await engine.call('datasets.export', { id, path: target.fsPath, overwrite: true });
    },
  };
}
