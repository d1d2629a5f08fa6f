import type * as z from 'zod';
import type { Page, Paging } from '../protocol/action';
import { parseInput } from '../protocol/dispatch';
import { OverviewSection, type ReadTool, readInputs, STEP_LENGTH } from '../protocol/graph';
import { fold, wordsOf } from '../records/words';
import { type Graph, getNode, getWorker, type NodeRow } from './graph';
import { clip, EXCERPT, markOf, present, WHOLE } from './present';
import {
  neighbours,
  ofKind,
  type Selection,
  searchTraces,
  selectNodes,
  traceOf,
  UNFOUNDED,
  unfolded,
  WITHDRAWN,
} from './queries';

/** No result is longer than this, as JSON. It is a whole node, its mark, and a page. */
export const LONGEST_RESULT = 40_000;
const PAGE_SIZE = 14_000;
const SECTION_SIZE = 4800;
const MOST_ITEMS = 100;
const BEFORE_MATCH = 100;

/** A page that ends where its size runs out, if that comes before its limit. */
function fit<Row, Item>(
  rows: Row[],
  { limit, size = PAGE_SIZE }: Paging & { size?: number },
  cursorOf: (row: Row) => number,
  show: (row: Row) => Item,
): Page<Item> {
  const items: Item[] = [];
  let used = 0;
  for (const row of rows.slice(0, limit)) {
    const item = show(row);
    used += JSON.stringify(item).length + 1;
    if (used > size) break;
    items.push(item);
  }
  if (items.length === rows.length) return { items, next: null };

  // Only the overview's sections, newest first, are so small that one item may not fit.
  const last = rows[items.length - 1];
  return { items, next: String(last ? cursorOf(last) : cursorOf(rows[0] as Row) + 1) };
}

const SECTIONS: Record<OverviewSection, Selection> = {
  goals: ofKind('goal'),
  hints: ofKind('hint'),
  withdrawals: WITHDRAWN,
  recheck: UNFOUNDED,
  findings: ofKind('finding'),
  workers: unfolded('intent'),
  facts: unfolded('fact'),
  digests: ofKind('digest'),
};

const list = (graph: Graph, selection: Selection, page: Paging & { size?: number }, newestFirst = false) =>
  fit(
    selectNodes(graph, selection, page, newestFirst),
    page,
    ({ seq }) => seq,
    (node) => present(graph, node),
  );

const withTargets = (graph: Graph, node: NodeRow, page: Paging) => ({
  ...present(graph, node, WHOLE),
  ...fit(
    neighbours(graph, node, ['out'], page),
    page,
    ({ edgeSeq }) => edgeSeq,
    (target) => present(graph, target),
  ),
});

function excerptAround(text: string, query: string): string {
  const from = Math.max(fold(text).indexOf(wordsOf(query, false)[0] ?? '') - BEFORE_MATCH, 0);
  return clip(from > 0 ? `…${text.slice(from).toWellFormed()}` : text, EXCERPT);
}

const tools: { [Name in ReadTool]: (graph: Graph, input: z.output<(typeof readInputs)[Name]>) => object } = {
  graph_overview(graph, { section, ...page }) {
    if (section) return { [section]: list(graph, SECTIONS[section], page, true) };
    const first = { limit: page.limit, size: SECTION_SIZE };
    return Object.fromEntries(
      OverviewSection.options.map((each) => [each, list(graph, SECTIONS[each], first, true)]),
    );
  },

  list_facts: (graph, page) => list(graph, ofKind('fact'), page),
  list_findings: (graph, page) => list(graph, ofKind('finding'), page),
  get_worker_output: (graph, { id, ...page }) => withTargets(graph, getWorker(graph, id), page),
  expand_digest: (graph, { id, ...page }) => withTargets(graph, getNode(graph, id, ['digest']), page),

  node_detail(graph, { id, ...page }) {
    const node = getNode(graph, id);
    const edges = fit(
      neighbours(graph, node, ['in', 'out'], page),
      page,
      ({ edgeSeq }) => edgeSeq,
      (other) => ({ edge: other.edge, direction: other.direction, ...present(graph, other) }),
    );
    return { ...present(graph, node, WHOLE), ...edges };
  },

  get_worker_trace(graph, { id, ...page }) {
    const worker = getWorker(graph, id);
    const steps = fit(
      traceOf(graph.reader, worker, page),
      page,
      ({ step }) => step,
      ({ text }) => ({ text: clip(text, 2 * STEP_LENGTH) }),
    );
    return { ...present(graph, worker), ...steps };
  },

  search_all_worker_traces: (graph, { query, ...page }) =>
    fit(
      searchTraces(graph, query, page),
      page,
      ({ step }) => step,
      (hit) => ({ workerId: hit.id, ...markOf(hit), text: excerptAround(hit.stepText, query) }),
    ),
};

export function runReadTool(graph: Graph, name: ReadTool, input: unknown): Record<string, unknown> {
  const given = parseInput(readInputs[name], input ?? {});
  return { ...tools[name](graph, { ...given, limit: Math.min(given.limit, MOST_ITEMS) } as never) };
}
