// All that takes time with the size of a dataset runs in this thread, so that the extension host does not stall.
import { writeFileSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import type { Column, ImportOptions } from '../protocol/dashboards';
import { asMusterError } from '../protocol/errors';
import { exportText } from './export';
import { readTable } from './import/read-table';
import { appendRows, EMPTY, type RowFile, readRows, recordsOf } from './row-file';
import { widgetData } from './widget-data';

const tasks = {
  widgetData,

  page: (file: RowFile, columns: Column[], start: number, end: number) =>
    recordsOf({ columns, rows: readRows(file, start, end) }),

  importFile(source: string, options: ImportOptions, target: string) {
    const { columns, rows, notes } = readTable(source, options);
    return { columns, notes, ...appendRows(target, EMPTY, rows) };
  },

  exportFile(file: RowFile, columns: Column[], target: string, overwrite: boolean): void {
    const text = exportText({ columns, rows: readRows(file) }, target);
    try {
      writeFileSync(target, text, { flag: overwrite ? 'w' : 'wx' });
    } catch (error) {
      throw asMusterError(error, 'invalid', 'export.failed');
    }
  },
};
export type Tasks = typeof tasks;

parentPort?.on('message', ([name, args]: [keyof Tasks, never[]]) => {
  try {
    parentPort?.postMessage({ result: (tasks[name] as (...args: never[]) => unknown)(...args) });
  } catch (error) {
    const { code, key, params, details } = asMusterError(error, 'storage-failed', 'dataset.failed');
    parentPort?.postMessage({ failure: [code, key, params, details] });
  }
});
