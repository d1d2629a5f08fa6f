import { useState } from 'preact/hooks';
import type { Task, TaskDeletionPlan } from '../../protocol/tasks';
import { useAttempt, useWatch } from '../hooks';
import { call, t } from '../host';
import { Button, IconButton, LinkButton } from '../parts/controls';
import { Dialog } from '../parts/dialog';
import { KeptPaths } from '../parts/kept-paths';
import { ErrorLine, Notice } from '../parts/notice';

export function DeleteTaskButton({ task }: { task: Task }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton icon="trash" label={t('taskDelete.button')} onClick={() => setAsking(true)} />
      {asking && <DeleteTaskDialog task={task} onCancel={() => setAsking(false)} />}
    </>
  );
}

/** It shows the plan live, so a blocker goes from it as soon as it is out of the way. */
function DeleteTaskDialog({ task: { id, title }, onCancel }: { task: Task; onCancel(): void }) {
  const { result: plan, failure: unplanned } = useWatch('tasks.previewDelete', { id });
  const attempt = useAttempt();
  const blockers = plan?.blockers ?? [];

  async function remove(): Promise<void> {
    await call('tasks.delete', { id });
    await call('editor.closePage', { page: { kind: 'task', id } });
  }

  return (
    <Dialog
      title={t('delete.title', { name: title })}
      busy={attempt.busy}
      onCancel={onCancel}
      actions={
        <Button
          danger
          disabled={attempt.busy || !plan || blockers.length > 0}
          onClick={() => attempt.run(remove)}
        >
          {t(attempt.busy ? 'delete.busy' : 'taskDelete.button')}
        </Button>
      }
      footer={
        <>
          <ErrorLine failure={attempt.busy ? undefined : (attempt.failure ?? unplanned)} />
          {blockers.length > 0 && <Blockers taskId={id} blockers={blockers} />}
        </>
      }
    >
      <p>
        <strong>{t('delete.noUndo')}</strong> {t('taskDelete.exportFirst')} {t('delete.notErasure')}
      </p>
      {plan && <Plan plan={plan} />}
    </Dialog>
  );
}

function Plan({ plan: { removes, marks, retains } }: { plan: TaskDeletionPlan }) {
  return (
    <>
      <section>
        <h3>{t('delete.removed')}</h3>
        <ul class="bullets">
          <li>{t('taskDelete.graph', removes)}</li>
          {removes.jobs > 0 && <li>{t('taskDelete.jobs', removes)}</li>}
        </ul>
      </section>
      {marks.length > 0 && (
        <Notice icon="warning" warning>
          {t('taskDelete.marks', { count: marks.length })}
        </Notice>
      )}
      {retains.length > 0 && (
        <section>
          <h3>{t('delete.kept')}</h3>
          <p>{t('taskDelete.worktrees')}</p>
          <ul class="bullets">
            <KeptPaths paths={retains} />
          </ul>
        </section>
      )}
    </>
  );
}

function Blockers({ taskId, blockers }: { taskId: string; blockers: TaskDeletionPlan['blockers'] }) {
  function describe({ kind, id, label }: (typeof blockers)[number]) {
    if (kind === 'job') return t('taskDelete.job', { label });
    if (id === taskId) return t('taskDelete.running');
    return (
      <LinkButton onClick={() => call('editor.openPage', { page: { kind: 'task', id } })}>
        {t('taskDelete.heir', { label })}
      </LinkButton>
    );
  }

  return (
    <section class="blockers">
      <h3>{t('taskDelete.blockers')}</h3>
      <ul class="bullets">
        {blockers.map((blocker) => (
          <li key={blocker.id}>{describe(blocker)}</li>
        ))}
      </ul>
    </section>
  );
}
