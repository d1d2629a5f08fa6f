import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Lifecycle } from '../agents/host';
import type { Handlers } from '../protocol/action';
import type { dashboardActions } from '../protocol/dashboards';
import { stopIfCancelled } from '../protocol/errors';
import { getAgent, getAgentToChange, getUnfencedAgent } from '../records/agents';
import {
  columnsOf,
  columnsToWrite,
  commitRows,
  type DatasetRow,
  findNamed,
  getDataset,
  getNamed,
  listDatasets,
  presentDataset,
  requireFreeName,
  typedRows,
} from './datasets';
import { appendRows, EMPTY } from './row-file';
import { createThread } from './thread';
import { getWidget, listWidgets, setWidget } from './widgets';

/** Datasets and widgets. The rows live in `folder`, beside the store that describes them. */
export function createDashboards({ store, host, t }: Lifecycle, folder: string) {
  const thread = createThread(join(host.assets, 'dataset-worker.js'));
  const pathOf = (file: string) => join(folder, `${file}.jsonl`);
  const fileOf = ({ file, bytes, rowCount }: DatasetRow) => ({ path: pathOf(file), bytes, rowCount });

  /** Gives `fill` the name for a new file of rows, which is removed again if it fails. */
  async function withNewFile<Result>(fill: (file: string) => Promise<Result>): Promise<Result> {
    const file = randomUUID();
    try {
      return await fill(file);
    } catch (error) {
      await rm(pathOf(file), { force: true });
      throw error;
    }
  }

  /** A read takes no lock, so it starts again if the rows were replaced under it. */
  async function reading<Result>(
    id: string,
    read: (dataset: DatasetRow) => Promise<Result>,
  ): Promise<Result> {
    const dataset = getDataset(store.read, id);
    try {
      return await read(dataset);
    } catch (error) {
      await store.refresh();
      if (getDataset(store.read, id).file === dataset.file) throw error;
      return reading(id, read);
    }
  }

  const handlers: Handlers<typeof dashboardActions> = {
    'datasets.write': (input) =>
      withNewFile((newFile) =>
        store.write((tx) => {
          const existing = findNamed(tx, getUnfencedAgent(tx, input.agentId).id, input.name);
          const columns = columnsToWrite(existing, input.columns, input.replace);
          const { file, ...from } = existing && !input.replace ? existing : { file: newFile, ...EMPTY };
          const extent = appendRows(pathOf(file), from, typedRows(columns, input.rows));
          return commitRows(tx, input, { file, columns, ...extent });
        }),
      ),

    'datasets.import': ({ agentId, name, path, replace, ...options }, _, signal) =>
      withNewFile(async (file) => {
        const { cwd } = getAgentToChange(store.read, agentId);
        if (!replace) requireFreeName(store.read, agentId, name);
        const { notes, ...content } = await thread.run(
          'importFile',
          resolve(cwd, path),
          options,
          pathOf(file),
        );

        const dataset = await store.write((tx) => {
          stopIfCancelled(signal);
          if (!replace) requireFreeName(tx, agentId, name);
          return commitRows(tx, { agentId, name }, { file, ...content });
        });
        return { ...dataset, notes: notes.map(({ key, params }) => t(key, params)) };
      }),

    'datasets.export': ({ id, path, overwrite }) =>
      reading(id, (dataset) => {
        const target = resolve(getAgent(store.read, dataset.agentId).cwd, path);
        return thread.run('exportFile', fileOf(dataset), columnsOf(dataset), target, overwrite);
      }),

    'datasets.rows': ({ id, limit, cursor }) =>
      reading(id, async (dataset) => {
        const [start, end] = [Number(cursor ?? 0), Number(cursor ?? 0) + limit];
        const items = await thread.run('page', fileOf(dataset), columnsOf(dataset), start, end);
        return { items, next: end < dataset.rowCount ? String(end) : null };
      }),

    'datasets.get': ({ agentId, name }) => presentDataset(getNamed(store.read, agentId, name)),
    'datasets.list': (input) => listDatasets(store.read, input),
    'datasets.delete': ({ id }) => store.write((tx) => void tx.run('DELETE FROM datasets WHERE id = ?', id)),

    'widgets.set': (input) =>
      store.write((tx) => setWidget(tx, presentDataset(getNamed(tx, input.agentId, input.dataset)), input)),
    'widgets.list': (input) => listWidgets(store.read, input),
    'widgets.data': ({ id }) =>
      reading(getWidget(store.read, id).datasetId, (dataset) =>
        thread.run('widgetData', fileOf(dataset), columnsOf(dataset), getWidget(store.read, id)),
      ),
    'widgets.delete': ({ id }) => store.write((tx) => void tx.run('DELETE FROM widgets WHERE id = ?', id)),
  };

  // The schema lists the files of deleted and replaced datasets, so that none is forgotten after a crash.
  const taken = new Set<string>();
  async function removeFile(file: string): Promise<void> {
    taken.add(file);
    await rm(pathOf(file), { force: true });
    await store.write((tx) => tx.run('DELETE FROM discarded_rows WHERE file = ?', file));
    taken.delete(file);
  }

  function sync(): void {
    for (const { file } of store.read.all<{ file: string }>('SELECT file FROM discarded_rows'))
      if (!taken.has(file)) removeFile(file).catch(host.log.error);
  }

  return { handlers, duty: { sync, stop: thread.stop } };
}
