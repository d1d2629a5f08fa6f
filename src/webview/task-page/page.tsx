import type { Task } from '../../protocol/tasks';
import type { PageScreen } from '../../protocol/view';
import { useNews } from '../announce';
import { lastPart } from '../format';
import { useAttempt, useRoute, useWatch } from '../hooks';
import { call, t } from '../host';
import { ApprovalRequest } from '../parts/approval';
import { Button, IconButton } from '../parts/controls';
import { ErrorLine, Notice } from '../parts/notice';
import { Tabs } from '../parts/tabs';
import { UsageText } from '../parts/usage';
import { DeleteTaskButton } from './delete-task';
import { Picture } from './picture';
import { TaskStatus, taskNews } from './status';
import { Summary } from './summary';
import { Workers } from './workers';
import './task.css';

const TABS = [
  { id: 'summary', label: 'task.summary', View: Summary },
  { id: 'workers', label: 'nodes.intent', View: Workers },
  { id: 'graph', label: 'task.graph', View: Picture },
] as const;

export function TaskPage({ screen }: { screen: PageScreen & { kind: 'task' } }) {
  const [route, go] = useRoute(screen);
  const { result: task, failure } = useWatch('tasks.get', { id: screen.id });
  const { id: current, View } = TABS.find(({ id }) => id === route.tab) ?? TABS[0];
  useNews(task && [taskNews(task)]);

  return (
    <main class="page task">
      {failure && (
        <div class="empty" role="alert">
          <h1>{failure.message}</h1>
        </div>
      )}
      {task && (
        <>
          <Header task={task} />
          <Tabs tabs={TABS} current={current} onChange={(tab) => go({ tab, at: undefined })}>
            <View task={task} at={route.at} go={(tab, at) => go({ tab, at })} />
          </Tabs>
        </>
      )}
    </main>
  );
}

function Header({ task }: { task: Task }) {
  const { id, title, state, stall, error, offersRound, profile, cwd, rounds, usage, limits } = task;
  const attempt = useAttempt();
  const verb = state === 'running' ? 'pause' : 'resume';

  return (
    <header class="page-head stack">
      <div class="line">
        <h1 class="grow two-lines" dir="auto" title={title}>
          {title}
        </h1>
        <IconButton
          icon="desktop-download"
          label={t('task.export')}
          onClick={() => attempt.run(() => call('editor.exportTask', { id }))}
        />
        <DeleteTaskButton task={task} />
        {(state !== 'done' || offersRound) && (
          <Button
            secondary={verb === 'pause'}
            disabled={attempt.busy}
            onClick={() => attempt.run(() => call(`tasks.${verb}`, { id }))}
          >
            {t(state === 'done' ? 'control.round' : `control.${verb}`)}
          </Button>
        )}
      </div>
      <p class="facts muted">
        <TaskStatus task={task} />
        <bdi>{profile}</bdi>
        <bdi title={cwd}>{lastPart(cwd)}</bdi>
        <span title={t('task.limits', limits)}>{t('task.rounds', { count: rounds })}</span>
        <UsageText usage={usage} />
      </p>
      {stall && (
        <Notice icon="warning" warning>
          {t('task.stall', { stall, ...limits })} <bdi>{error?.slice(0, 500)}</bdi>
        </Notice>
      )}
      {offersRound && <Notice icon="info">{t('task.offer')}</Notice>}
      <ErrorLine failure={attempt.failure} />
      <Approvals task={task} />
    </header>
  );
}

/** One at a time, so that the page stays in view. */
function Approvals({ task }: { task: Task }) {
  const needs = useWatch('needs.get', {}).result ?? [];
  const need = needs.find(
    (each) => each.kind === 'approval' && task.jobs.some(({ id }) => id === each.approval.jobId),
  );
  if (need?.kind !== 'approval') return null;
  return (
    <div class="box stack" key={need.id}>
      <p>{t('need.jobApproval', { agent: need.agentName, tool: need.approval.tool })}</p>
      <ApprovalRequest approval={need.approval} />
    </div>
  );
}
