import { Graph, layout } from '@dagrejs/dagre';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { GraphEdge, GraphNode } from '../../protocol/graph';
import { useWatch } from '../hooks';
import { t } from '../host';
import { LinkButton } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { NodeIcon, NodeLine, type TabProps } from './node';

const BOX = { width: 180, height: 64 };

function arrange(nodes: GraphNode[], edges: GraphEdge[]) {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 12, ranksep: 40, marginx: 12, marginy: 12 });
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
      const points: { x: number; y: number }[] = graph.edge(keyOf(edge.from), keyOf(edge.to)).points;
      return { ...edge, points: points.map(({ x, y }) => `${x},${y}`).join(' ') };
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
          <div
            class="drawing"
            style={{ inlineSize: `${drawing.size.width}px`, blockSize: `${drawing.size.height}px` }}
          >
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
              {drawing.lines.map(({ from, to, kind, points }) => (
                <polyline key={`${from} ${kind} ${to}`} class={kind} points={points} marker-end="url(#arrow)">
                  <title>{t('picture.edge', { from, to, kind })}</title>
                </polyline>
              ))}
            </svg>
            {drawing.boxes.map(({ node, left, top }) => (
              <button
                key={node.id}
                type="button"
                class={`drawn ${node.kind}${node.withdrawn ? ' marked' : ''}`}
                aria-current={node.id === at}
                title={node.text}
                style={{ ...BOX, left, top }}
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
