import { Graph, layout } from '@dagrejs/dagre';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { GraphEdge, GraphNode } from '../../protocol/graph';
import { useWatch } from '../hooks';
import { t } from '../host';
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
    boxes: nodes.map((node) => {
      const { x, y } = graph.node(keyOf(node.id));
      return { node, left: x - BOX.width / 2, top: y - BOX.height / 2 };
    }),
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
      <div class="column stack picture-head">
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
        <div class="picture" dir="ltr" ref={canvas}>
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
                style={{ ...sizeOf(BOX), translate: `${left}px ${top}px` }}
                onClick={() => go('graph', node.id)}
              >
                <span class="line muted small">
                  <NodeIcon {...node} />
                  <span class="grow clipped">{node.id}</span>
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
