import { type Cell, type Column, timeOf, type Widget, type WidgetData } from '../protocol/dashboards';
import { type Extent, type RowFile, readRows } from './row-file';

const TABLE_ROWS = 100;
const LINE_SPANS = 500;
const BARS = 30;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const COMBINE: Record<Exclude<Widget['aggregate'], 'count'>, (values: number[]) => number> = {
  last: (values) => values.at(-1) ?? 0,
  sum,
  mean: (values) => sum(values) / values.length,
  min: (values) => values.reduce((a, b) => Math.min(a, b)),
  max: (values) => values.reduce((a, b) => Math.max(a, b)),
};

/** Empty cells are left out. With no column, rows are counted. */
function combine(rows: Cell[][], column: number | undefined, aggregate: Widget['aggregate']): number | null {
  if (column === undefined) return rows.length;
  const values = rows.map((row) => row[column]).filter((value) => value !== null) as number[];
  if (aggregate === 'count') return values.length;
  return values.length > 0 ? COMBINE[aggregate](values) : null;
}

/** What a widget shows, which is small however large its dataset is. */
export function widgetData(file: RowFile & Extent, available: Column[], widget: Widget): WidgetData {
  const { kind, aggregate } = widget;
  const indexOf = (wanted: string | null) => available.findIndex(({ name }) => name === wanted);
  const chosen = widget.columns.map(indexOf);

  if (kind === 'table') {
    const pick = <Item>(all: Item[]) => (chosen.length > 0 ? chosen.map((index) => all[index] as Item) : all);
    return {
      kind,
      columns: pick(available),
      rows: readRows(file, -TABLE_ROWS).reverse().map(pick),
      of: file.rowCount,
    };
  }

  const rows = readRows(file);
  if (kind === 'number') return { kind, value: combine(rows, chosen[0], aggregate) };

  const xIndex = indexOf(widget.x);
  const xType = available[xIndex]?.type ?? 'text';
  const series = chosen.length > 0 ? chosen : [undefined];
  const points = groupsOf(rows, xIndex, xType).map((group) => ({
    x: group[0]?.[xIndex] ?? null,
    values: series.map((column) => combine(group, column, aggregate)),
  }));

  const shown = kind === 'line' ? outline(points) : xType === 'text' ? largest(points) : points.slice(-BARS);
  return {
    ...{ kind, xType, of: points.length },
    x: shown.map(({ x }) => x),
    series: series.map((_, index) => ({
      name: widget.columns[index] ?? '',
      values: shown.map(({ values }) => values[index] ?? null),
    })),
  };
}

/** The rows for each value of a column: text in order of appearance, and the rest ascending. */
function groupsOf(rows: Cell[][], column: number, type: Column['type']): Cell[][][] {
  const groups = new Map<Cell, Cell[][]>();
  for (const row of rows) {
    const cell = row[column] ?? null;
    if (cell === null && type !== 'text') continue;
    const key = type === 'date' ? timeOf(String(cell)) : cell;
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  }
  const entries = [...groups];
  if (type !== 'text') entries.sort(([a], [b]) => Number(a) - Number(b));
  return entries.map(([, group]) => group);
}

type Point = { values: (number | null)[] };

/** Keeps the ends, and each series' lowest and highest point in each span, so that no spike is lost. */
function outline<P extends Point>(points: P[]): P[] {
  if (points.length <= 2 * LINE_SPANS) return points;

  const kept = new Set([points[0], points.at(-1)]);
  const size = Math.ceil(points.length / LINE_SPANS);
  for (let start = 0; start < points.length; start += size) {
    for (const series of points[0]?.values.keys() ?? []) {
      const span = points.slice(start, start + size).filter(({ values }) => values[series] !== null);
      span.sort((a, b) => Number(a.values[series]) - Number(b.values[series]));
      kept.add(span[0]).add(span.at(-1));
    }
  }
  return points.filter((point) => kept.has(point));
}

function largest<P extends Point>(points: P[]): P[] {
  const size = ({ values }: P) => Math.abs(values[0] ?? 0);
  return points.length <= BARS ? points : points.toSorted((a, b) => size(b) - size(a)).slice(0, BARS);
}
