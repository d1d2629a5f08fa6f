import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Cell, type Column, type Dataset, LIMITS } from '../protocol/dashboards';
import { MusterError } from '../protocol/errors';
import { getAgent, getUnfencedAgent } from '../records/agents';
import { type OwnedPaging, ownedPage } from '../records/owned-page';
import { now } from '../records/requests';
import type { Reader, Transaction } from '../storage/transaction';
import { type Extent, pastLimit } from './row-file';
import { requireWidgetsFit } from './widgets';

export type DatasetRow = Omit<Dataset, 'columns'> & {
  seq: number;
  columns: string;
  file: string;
  bytes: number;
};

export const columnsOf = (row: DatasetRow): Column[] => JSON.parse(row.columns);

export function presentDataset(row: DatasetRow): Dataset {
  const { id, agentId, name, rowCount, revision, updatedAt } = row;
  return { id, agentId, name, columns: columnsOf(row), rowCount, revision, updatedAt };
}

export const findNamed = (reader: Reader, agentId: string, name: string) =>
  reader.get<DatasetRow>('SELECT * FROM datasets WHERE agentId = ? AND name = ?', agentId, name);

export function getNamed(reader: Reader, agentId: string, name: string): DatasetRow {
  const row = findNamed(reader, getAgent(reader, agentId).id, name);
  if (!row) throw new MusterError('not-found', 'dataset.noSuchName', { name });
  return row;
}

export function getDataset(reader: Reader, id: string): DatasetRow {
  const row = reader.get<DatasetRow>('SELECT * FROM datasets WHERE id = ?', id);
  if (!row) throw new MusterError('not-found', 'dataset.notFound');
  return row;
}

export const listDatasets = (reader: Reader, paging: OwnedPaging) =>
  ownedPage(reader, 'datasets', paging, presentDataset);

export function requireFreeName(reader: Reader, agentId: string, name: string): void {
  if (findNamed(reader, agentId, name))
    throw new MusterError('conflict', 'dataset.exists', { name }, { option: 'replace' });
}

/** Makes a file of rows the content of the dataset with this name, which is created if it is new. */
export function commitRows(
  tx: Transaction,
  { agentId, name }: { agentId: string; name: string },
  { columns, ...content }: Extent & { file: string; columns: Column[] },
): Dataset {
  getUnfencedAgent(tx, agentId);
  const existing = findNamed(tx, agentId, name);
  const fields = { ...content, columns: JSON.stringify(columns), updatedAt: now() };

  if (existing) {
    requireWidgetsFit(tx, existing.id, columns);
    tx.update('datasets', existing.id, { ...fields, revision: existing.revision + 1 });
  } else {
    if (tx.all('SELECT 1 FROM datasets WHERE agentId = ?', agentId).length >= LIMITS.datasets)
      throw pastLimit('datasets');
    tx.insert('datasets', { id: randomUUID(), agentId, name, ...fields, revision: 1 });
  }
  return presentDataset(getNamed(tx, agentId, name));
}

const describe = (columns: Column[]) => columns.map(({ name, type }) => `${name} (${type})`);

/** The columns that a write goes by. Only one that replaces all rows may change them. */
export function columnsToWrite(
  existing: DatasetRow | undefined,
  given: Column[] | undefined,
  replace: boolean,
): Column[] {
  if (given && new Set(given.map(({ name }) => name)).size < given.length)
    throw new MusterError('invalid', 'dataset.sameColumn');
  if (given && (replace || !existing)) return given;
  if (!existing) throw new MusterError('invalid', 'dataset.needsColumns');

  const columns = columnsOf(existing);
  if (given && describe(given).sort().join() !== describe(columns).sort().join())
    throw new MusterError('conflict', 'dataset.otherColumns', { columns: describe(columns) });
  return columns;
}

const TYPES = {
  text: z.string(),
  number: z.number(),
  boolean: z.boolean(),
  date: z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]),
};

export function typedRows(columns: Column[], records: Record<string, Cell>[]): Cell[][] {
  const names = new Set(columns.map(({ name }) => name));

  return records.map((record, index) => {
    const unknown = Object.keys(record).find((key) => !names.has(key));
    if (unknown !== undefined)
      throw new MusterError('invalid', 'dataset.noColumn', {
        field: `rows.${index}`,
        name: unknown,
        columns: [...names],
      });

    return columns.map(({ name, type }) => {
      const value = Object.hasOwn(record, name) ? (record[name] ?? null) : null;
      if (value === null || TYPES[type].safeParse(value).success) return value;
      throw new MusterError('invalid', 'dataset.wrongType', {
        field: `rows.${index}.${name}`,
        type,
        value: JSON.stringify(value).slice(0, 80),
      });
    });
  });
}
