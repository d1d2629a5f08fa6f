import { useState } from 'preact/hooks';
import type { Worker } from '../../protocol/tasks';
import { usePages } from '../hooks';
import { t } from '../host';
import { IconButton } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { VirtualList } from '../parts/virtual-list';
import { DeleteOutputDialog } from './delete-output';
import { StatePill, type TabProps } from './node';
import { WorkerDetails } from './worker';

export function Workers({ task, at, go }: TabProps) {
  const list = usePages('workers.list', { taskId: task.id });
  const [deleting, setDeleting] = useState<Worker>();

  const row = (worker: Worker) => (
    <div class="worker line wrap">
      <bdi class="node-id clipped" title={worker.id}>
        {worker.id}
      </bdi>
      <button
        type="button"
        class={worker.withdrawn ? 'grow clipped withdrawn' : 'grow clipped'}
        dir="auto"
        onClick={() => go('workers', worker.id)}
      >
        {worker.text.slice(0, 300)}
      </button>
      {worker.recheck && (
        <span class="pill review" title={t('worker.recheckWhy')}>
          {t('worker.recheck')}
        </span>
      )}
      {worker.inherited && <span class="pill">{t('node.isInherited')}</span>}
      <StatePill state={worker.state} />
      <IconButton
        icon="trash"
        label={t('output.delete')}
        disabled={worker.inherited || worker.state === 'retracted'}
        onClick={() => setDeleting(worker)}
      />
    </div>
  );

  return (
    <>
      <ErrorLine failure={list.failure} />
      {at !== undefined ? (
        <WorkerDetails key={at} task={task} id={at} onBack={() => go('workers')} onDelete={setDeleting} />
      ) : list.items?.length === 0 ? (
        <p class="column muted">{t('task.noWorkers')}</p>
      ) : (
        <VirtualList
          label={t('nodes.intent')}
          items={list.items ?? []}
          rowHeight={35}
          row={row}
          onNearEnd={list.loadMore}
        />
      )}
      {deleting && (
        <DeleteOutputDialog
          task={task}
          worker={deleting}
          onCancel={() => setDeleting(undefined)}
          onDeleted={() => {
            setDeleting(undefined);
            go('workers');
          }}
        />
      )}
    </>
  );
}
