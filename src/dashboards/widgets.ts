import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import {
  type Column,
  type Dataset,
  type dashboardActions,
  LIMITS,
  type Widget,
} from '../protocol/dashboards';
import { MusterError } from '../protocol/errors';
import { getUnfencedAgent } from '../records/agents';
import { type OwnedPaging, ownedPage } from '../records/owned-page';
import type { Reader, Transaction } from '../storage/transaction';
import { pastLimit } from './row-file';

const MOST_SERIES = 6;

type WidgetRow = Omit<Widget, 'columns'> & { seq: number; agentId: string; columns: string };
type Declaration = z.output<(typeof dashboardActions)['widgets.set']['input']>;

const present = ({ seq, agentId, columns, ...widget }: WidgetRow): Widget => ({
  ...widget,
  columns: JSON.parse(columns),
});

export function getWidget(reader: Reader, id: string): Widget {
  const row = reader.get<WidgetRow>('SELECT * FROM widgets WHERE id = ?', id);
  if (!row) throw new MusterError('not-found', 'widget.notFound');
  return present(row);
}

export const listWidgets = (reader: Reader, paging: OwnedPaging) =>
  ownedPage(reader, 'widgets', paging, present);

export function setWidget(tx: Transaction, dataset: Dataset, declaration: Declaration): Widget {
  const {
    agentId,
    title,
    kind,
    x = null,
    columns,
    aggregate = kind === 'bar' ? 'sum' : 'last',
  } = declaration;
  getUnfencedAgent(tx, agentId);
  const problem = misfit({ kind, x, columns, aggregate }, dataset.columns);
  if (problem) throw problem;

  const others = tx.all<WidgetRow>('SELECT * FROM widgets WHERE agentId = ?', agentId);
  const existing = others.find((widget) => widget.title === title);
  if (!existing && others.length >= LIMITS.widgets) throw pastLimit('widgets');

  const id = existing?.id ?? randomUUID();
  const fields = { datasetId: dataset.id, kind, x, aggregate, columns: JSON.stringify(columns) };
  if (existing) tx.update('widgets', id, fields);
  else tx.insert('widgets', { id, agentId, title, ...fields });
  return getWidget(tx, id);
}

/** New columns must not leave a widget with nothing to show. */
export function requireWidgetsFit(reader: Reader, datasetId: string, columns: Column[]): void {
  const broken = reader
    .all<WidgetRow>('SELECT * FROM widgets WHERE datasetId = ?', datasetId)
    .find((row) => misfit(present(row), columns));
  if (broken) throw new MusterError('conflict', 'widget.wouldBreak', { title: broken.title });
}

function misfit(
  { kind, x, columns, aggregate }: Pick<Widget, 'kind' | 'x' | 'columns' | 'aggregate'>,
  available: Column[],
): MusterError | undefined {
  const types = new Map(available.map(({ name, type }) => [name, type]));
  const missing = [...(x === null ? [] : [x]), ...columns].find((name) => !types.has(name));
  if (missing !== undefined) {
    const field = missing === x ? 'x' : 'columns';
    return new MusterError('invalid', 'dataset.noColumn', {
      field,
      name: missing,
      columns: [...types.keys()],
    });
  }
  if (kind === 'table') return undefined;

  const limit = kind === 'number' ? 1 : MOST_SERIES;
  if (columns.length > limit || (columns.length === 0 && aggregate !== 'count'))
    return new MusterError('invalid', 'widget.columnCount', { limit });

  const notNumber = columns.find((name) => types.get(name) !== 'number');
  if (notNumber !== undefined && aggregate !== 'count')
    return new MusterError('invalid', 'widget.notNumber', { name: notNumber });

  const xType = types.get(x ?? '');
  if (kind === 'bar' ? !xType : kind === 'line' && xType !== 'date' && xType !== 'number')
    return new MusterError('invalid', 'widget.needsX', { kind });
  return undefined;
}
