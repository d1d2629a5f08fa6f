import { usePages } from '../hooks';
import { call, t } from '../host';
import { More } from '../parts/more';
import { ErrorLine } from '../parts/notice';
import { Entry } from './entry';
import { NodeRows, type TabProps } from './node';

export const Summary = ({ task }: TabProps) => (
  <div class="scroller">
    <div class="column stack loose">
      <Nodes taskId={task.id} kind="goal" />
      <Nodes taskId={task.id} kind="finding" />
      <Nodes taskId={task.id} kind="hint" />
    </div>
  </div>
);

function Nodes({ taskId, kind }: { taskId: string; kind: 'goal' | 'finding' | 'hint' }) {
  const list = usePages('nodes.list', { taskId, kind, limit: 50 });
  return (
    <section class="stack">
      <h2>{t(`nodes.${kind}`)}</h2>
      <ErrorLine failure={list.failure} />
      <NodeRows nodes={list.items} />
      <More of={list} />
      {kind === 'finding' ? (
        list.items?.length === 0 && <p class="muted">{t('task.noFindings')}</p>
      ) : (
        <Entry
          name={kind}
          label={t('task.add', { kind })}
          onSend={(text) => call('tasks.add', { taskId, kind, text })}
        />
      )}
    </section>
  );
}
