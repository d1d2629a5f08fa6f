import { Graph, layout } from '@dagrejs/dagre';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { GraphEdge, GraphNode } from '../../protocol/graph';
import { scrollable } from '../focus';
import { useWatch } from '../hooks';
import { start, t } from '../host';
import { LinkButton } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { NodeIcon, NodeLine, type TabProps } from './node';

const BOX = { width: 170, height: 62 };
const ARROW = 8;

const sizeOf = ({ width, height }: typeof BOX) => ({ inlineSize: `${width}px`, blockSize: `${height}px` });

type Point = { x: number; y: number };

/** Leaves one box at its side and enters the next at its side, bending only in the gaps between columns. */
function curve(from: Point, bends: Point[], to: Point): string {
  const half = BOX.width / 2;
  // Every other bend of the layout lies in a column, where room was left for the edge.
  const stops = [...bends.filter((_, index) => index % 2 === 1), to];
  const parts = stops.map(({ x, y }, index) => {
    const last = stops[index - 1] ?? from;
    const middle = (last.x + x) / 2;
    return `H${last.x + half} C${middle} ${last.y} ${middle} ${y} ${x - half - ARROW} ${y} h${ARROW}`;
  });
  return `M${from.x + half} ${from.y} ${parts.join(' ')}`;
}

function arrange(nodes: GraphNode[], edges: GraphEdge[]) {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 12, ranksep: 52, marginx: 12, marginy: 12 });
  // Ids are anyone's text, and the layout keeps them as keys of plain objects.
  const keys = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const keyOf = (id: string) => keys.get(id) ?? '';
  for (const key of keys.values()) graph.setNode(key, { ...BOX });
  for (const { from, to } of edges) graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  return {
    size: { width: graph.graph().width ?? 0, height: graph.graph().height ?? 0 },
    boxes: nodes
      .map((node) => {
        const { x, y } = graph.node(keyOf(node.id));
        return { node, left: x - BOX.width / 2, top: y - BOX.height / 2 };
      })
      .sort((one, other) => one.left - other.left || one.top - other.top),
    lines: edges.map((edge) => {
      const [from, to] = [keyOf(edge.from), keyOf(edge.to)];
      return {
        ...edge,
        holds: !nodes.find(({ id }) => id === edge.from)?.withdrawn,
        path: curve(graph.node(from), graph.edge(from, to).points.slice(1, -1), graph.node(to)),
      };
    }),
  };
}

const describeEdges = (edges: GraphEdge[], id: string) =>
  new Intl.ListFormat(start.language).format(
    edges
      .filter(({ from, to }) => from === id || to === id)
      .map(({ from, to, kind }) => t('picture.edge', { from, to, kind })),
  );

/** An arrow key goes to the nearest box on that side of the screen, whichever way the graph runs. */
function moveBetweenBoxes(event: KeyboardEvent): void {
  const [right, down] =
    { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] }[event.key] ?? [];
  if (right === undefined || down === undefined) return;
  event.preventDefault();
  const from = event.currentTarget as HTMLElement;
  const [nearest] = [...document.querySelectorAll<HTMLElement>('.drawn')]
    .map((box) => ({ box, x: box.offsetLeft - from.offsetLeft, y: box.offsetTop - from.offsetTop }))
    .filter(({ x, y }) => x * right + y * down > 0)
    .sort((one, other) => Math.hypot(one.x, one.y) - Math.hypot(other.x, other.y));
  nearest?.box.focus();
}

export function Picture({ task, at, go }: TabProps) {
  const { result, failure } = useWatch('tasks.picture', { taskId: task.id, around: at });
  const drawing = useMemo(
    () => (result?.nodes.length ? arrange(result.nodes, result.edges) : undefined),
    [result],
  );
  const chosen = result?.nodes.find(({ id }) => id === at);
  const canvas = useRef<HTMLDivElement>(null);

  const shown = result?.nodes.map(({ id }) => id).join();
  useLayoutEffect(() => {
    canvas.current
      ?.querySelector('[aria-current=true]')
      ?.scrollIntoView({ block: 'center', inline: 'center' });
  }, [at, shown]);

  return (
    <>
      <div class="column stack picture-head" ref={scrollable}>
        <p class="facts muted">
          <span>
            {t('picture.hint', { partial: String(result?.partial), count: result?.nodes.length ?? 0 })}
          </span>
          {at !== undefined && <LinkButton onClick={() => go('graph')}>{t('picture.latest')}</LinkButton>}
          {chosen?.kind === 'intent' && (
            <LinkButton onClick={() => go('workers', chosen.id)}>{t('picture.openWorker')}</LinkButton>
          )}
        </p>
        <ErrorLine failure={failure} />
        {chosen && <NodeLine node={chosen} />}
      </div>
      {drawing && (
        <div class="picture" ref={canvas}>
          <div class="drawing" style={sizeOf(drawing.size)}>
            <svg {...drawing.size} role="img" aria-label={t('picture.edges')}>
              <marker
                id="arrow"
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                markerWidth="7"
                markerHeight="7"
                orient="auto"
              >
                <path d="M0 0L8 4L0 8z" />
              </marker>
              {drawing.lines.map(({ from, to, kind, path, holds }) => (
                <path
                  key={`${from} ${kind} ${to}`}
                  class={holds ? kind : 'fallen'}
                  d={path}
                  marker-end="url(#arrow)"
                >
                  <title>{t('picture.edge', { from, to, kind })}</title>
                </path>
              ))}
            </svg>
            {drawing.boxes.map(({ node, left, top }) => (
              <button
                key={node.id}
                type="button"
                class={`drawn ${node.kind}${node.withdrawn ? ' marked' : ''}`}
                aria-current={node.id === at}
                title={node.text}
                aria-description={describeEdges(drawing.lines, node.id)}
                onKeyDown={moveBetweenBoxes}
                style={{ ...sizeOf(BOX), insetInlineStart: `${left}px`, insetBlockStart: `${top}px` }}
                onClick={() => go('graph', node.id)}
              >
                <span class="line muted small">
                  <NodeIcon {...node} />
                  <bdi class="grow clipped">{node.id}</bdi>
                  {node.withdrawn ? t('picture.withdrawn') : node.state && t(`workerState.${node.state}`)}
                </span>
                <span class={node.withdrawn ? 'two-lines withdrawn' : 'two-lines'} dir="auto">
                  {node.text}
                </span>
              </button>
            ))}
          </div>
        </div>
      )}
    </>
  );
}
