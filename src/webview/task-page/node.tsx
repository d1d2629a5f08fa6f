import type { GraphNode, NodeKind, WorkerState } from '../../protocol/graph';
import type { Task } from '../../protocol/tasks';
import { t } from '../host';
import { Icon } from '../parts/controls';
import { Notice } from '../parts/notice';

export type TabProps = {
  task: Task;
  /** The node that the tab shows. */
  at: string | undefined;
  go(tab: string, at?: string): void;
};

const ICONS: Record<NodeKind, string> = {
  goal: 'target',
  intent: 'tools',
  fact: 'note',
  finding: 'search',
  hint: 'lightbulb',
  digest: 'archive',
};

export const NodeIcon = ({ kind, met }: Pick<GraphNode, 'kind' | 'met'>) => (
  <span class={`node-icon${met ? ' met' : ''}`} role="img" title={t('node.kind', { kind })}>
    <Icon name={met ? 'pass-filled' : ICONS[kind]} />
  </span>
);

export const StatePill = ({ state }: { state: WorkerState }) => (
  <span class={`pill ${state}`}>{t(`workerState.${state}`)}</span>
);

function Mark({ node: { kind, withdrawn } }: { node: GraphNode }) {
  if (!withdrawn) return null;
  return (
    <Notice icon="warning" warning>
      {t(kind === 'digest' ? 'node.coversWithdrawn' : 'node.withdrawnBecause', withdrawn)}
    </Notice>
  );
}

export function NodeLine({ node }: { node: GraphNode }) {
  const { id, text, met, state, inherited, withdrawn } = node;
  return (
    <div class="node line top wrap">
      <NodeIcon {...node} />
      <div class="grow stack tight">
        <p class={withdrawn ? 'wraps withdrawn' : 'wraps'} dir="auto">
          {text}
        </p>
        <Mark node={node} />
      </div>
      {inherited && <span class="pill">{t('node.isInherited')}</span>}
      {met !== undefined && <span class="pill">{t('goal.standing', { met: String(met) })}</span>}
      {state && <StatePill state={state} />}
      <bdi class="node-id clipped" title={id}>
        {id}
      </bdi>
    </div>
  );
}

export const NodeRows = ({ nodes }: { nodes: GraphNode[] | undefined }) => (
  <ul class="rows">
    {nodes?.map((node) => (
      <li key={node.id}>
        <NodeLine node={node} />
      </li>
    ))}
  </ul>
);
