import * as z from 'zod';
import { action, filledText, Id, pageOf, paging, text } from './action';

export const LIMITS = {
  rows: 200_000,
  columns: 100,
  megabytes: 50,
  cell: 10_000,
  name: 200,
  rowsPerWrite: 1000,
  datasets: 50,
  widgets: 50,
};

export const Label = filledText(LIMITS.name).trim();

export const Column = z.strictObject({ name: Label, type: z.enum(['text', 'number', 'boolean', 'date']) });
export type Column = z.infer<typeof Column>;

export const Cell = z.union([text(LIMITS.cell), z.number(), z.boolean(), z.null()]);
export type Cell = z.infer<typeof Cell>;

/** A date with no zone is local, also when it has no time, which `Date` alone would take for UTC. */
export const timeOf = (date: string) => Date.parse(date.includes('T') ? date : `${date}T00:00`);

export const Dataset = z.object({
  id: z.string(),
  agentId: z.string(),
  name: z.string(),
  columns: z.array(Column),
  rowCount: z.number(),
  /** Rises with each write. */
  revision: z.number(),
  updatedAt: z.iso.datetime(),
});
export type Dataset = z.infer<typeof Dataset>;

export const datasetWrite = {
  name: Label,
  columns: z
    .array(Column)
    .min(1)
    .max(LIMITS.columns)
    .optional()
    .describe('Needed for a new dataset. A date is ISO 8601, with or without a time'),
  rows: z.array(z.record(z.string(), Cell)).max(LIMITS.rowsPerWrite),
  replace: z.boolean().default(false).describe('Drops the earlier rows'),
};

/** Answers to what a file leaves open. A refusal names the one that it needs in `details.option`. */
export const ImportOptions = z.object({
  encoding: filledText(40).optional(),
  decimal: z.enum(['point', 'comma']).optional(),
  dateOrder: z.enum(['dayFirst', 'monthFirst', 'yearFirst']).optional(),
  headerRow: z.int().min(1).max(1000).optional(),
});
export type ImportOptions = z.infer<typeof ImportOptions>;

export const widgetDeclaration = {
  title: Label.describe('A widget with the same title is replaced'),
  dataset: Label.describe('The dataset’s name'),
  kind: z.enum(['number', 'table', 'line', 'bar']),
  x: Label.optional().describe('A chart’s horizontal column. For a line, a date or a number'),
  columns: z
    .array(Label)
    .max(LIMITS.columns)
    .default([])
    .describe('A number’s one column, a chart’s series (6 at most), or a table’s columns (default: all)'),
  aggregate: z
    .enum(['last', 'sum', 'mean', 'min', 'max', 'count'])
    .optional()
    .describe('How rows are combined, in a chart for each x. Default: sum for a bar, otherwise last'),
};

export const Widget = z.object({
  id: z.string(),
  title: z.string(),
  datasetId: z.string(),
  kind: widgetDeclaration.kind,
  x: z.string().nullable(),
  columns: z.array(z.string()),
  aggregate: widgetDeclaration.aggregate.unwrap(),
});
export type Widget = z.infer<typeof Widget>;

export const WidgetData = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('number'), value: z.number().nullable() }),
  z.object({
    kind: z.literal('table'),
    columns: z.array(Column),
    rows: z.array(z.array(Cell)),
    of: z.number(),
  }),
  z.object({
    kind: z.enum(['line', 'bar']),
    xType: Column.shape.type,
    x: z.array(Cell),
    series: z.array(z.object({ name: z.string(), values: z.array(z.number().nullable()) })),
    /** How many values of x there are, of which a large chart shows only some. */
    of: z.number(),
  }),
]);
export type WidgetData = z.infer<typeof WidgetData>;

const Path = filledText(4096);

export const dashboardActions = {
  'datasets.write': action({ agentId: Id, ...datasetWrite }, Dataset),
  'datasets.import': action(
    { agentId: Id, name: Label, path: Path, replace: z.boolean().default(false), ...ImportOptions.shape },
    Dataset.extend({ notes: z.array(z.string()) }),
  ),
  'datasets.export': action({ id: Id, path: Path, overwrite: z.boolean().default(false) }, z.void()),
  'datasets.get': action({ agentId: Id, name: Label }, Dataset),
  'datasets.list': action({ agentId: Id, ...paging }, pageOf(Dataset)),
  'datasets.rows': action({ id: Id, ...paging }, pageOf(z.record(z.string(), Cell))),
  'datasets.delete': action({ id: Id }, z.void()),
  'widgets.set': action({ agentId: Id, ...widgetDeclaration }, Widget),
  'widgets.list': action({ agentId: Id, ...paging }, pageOf(Widget)),
  'widgets.data': action({ id: Id }, WidgetData),
  'widgets.delete': action({ id: Id }, z.void()),
};

export const dashboardEditorActions = {
  'editor.chooseDataFile': action({}, z.object({ path: z.string().nullable() })),
  'editor.exportDataset': action({ id: Id, name: Label }, z.void()),
};
