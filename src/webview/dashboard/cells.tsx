import { type Cell, type Column, timeOf } from '../../protocol/dashboards';
import { start } from '../host';

const [usual, tiny] = [{ maximumFractionDigits: 3 }, { maximumSignificantDigits: 3 }].map(
  (options) => new Intl.NumberFormat(start.language, options),
);
const day = new Intl.DateTimeFormat(start.language, { dateStyle: 'medium' });
const moment = new Intl.DateTimeFormat(start.language, { dateStyle: 'medium', timeStyle: 'short' });

export function formatCell(cell: Cell | undefined, type?: Column['type']): string {
  if (typeof cell === 'number') return (Math.abs(cell) < 1 ? tiny : usual)?.format(cell) ?? '';
  if (typeof cell === 'string' && type === 'date' && !Number.isNaN(timeOf(cell)))
    return (cell.includes('T') ? moment : day).format(timeOf(cell));
  return String(cell ?? '–');
}

export function CellTable({ label, columns, rows }: { label: string; columns: Column[]; rows: Cell[][] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div class="cells" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ name, type }) => (
              <th key={name} class={type} scope="col">
                <bdi>{name}</bdi>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map(({ name, type }, at) => (
                <td key={name} class={type} title={String(row[at] ?? '')}>
                  <bdi>{formatCell(row[at], type)}</bdi>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
