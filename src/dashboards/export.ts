import { extname } from 'node:path';
import Papa from 'papaparse';
import { MusterError } from '../protocol/errors';
import { recordsOf, type Table } from './row-file';

/** Text that a spreadsheet would run. Earlier apostrophes count, so that an import can take exactly one off. */
export const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

/** The table in the format that the path's extension names. */
export function exportText(table: Table, path: string): string {
  const extension = extname(path).toLowerCase();
  if (extension === '.json')
    return `[\n${recordsOf(table)
      .map((record) => JSON.stringify(record))
      .join(',\n')}\n]\n`;
  if (extension !== '.csv' && extension !== '.tsv') throw new MusterError('invalid', 'export.format');

  const text = Papa.unparse([table.columns.map(({ name }) => name), ...table.rows], {
    delimiter: extension === '.csv' ? ',' : '\t',
    escapeFormulae: FORMULA,
    // A spreadsheet may split at other separators too.
    quotes: (value) => typeof value === 'string' && /[,;\t|]/.test(value),
  });
  // Without the mark, Excel does not read UTF-8.
  return `\ufeff${text}\r\n`;
}
