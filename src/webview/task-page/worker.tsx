import { canRerun } from '../../protocol/graph';
import type { Task, Worker } from '../../protocol/tasks';
import { useAttempt, usePages, useWatch } from '../hooks';
import { call, t } from '../host';
import { Code } from '../parts/code';
import { Button, LinkButton } from '../parts/controls';
import { Markdown } from '../parts/markdown';
import { More } from '../parts/more';
import { ErrorLine, Notice, Problem } from '../parts/notice';
import { UsageText } from '../parts/usage';
import { Entry } from './entry';
import { NodeLine, NodeRows } from './node';

type Ref = { taskId: string; id: string };
type Props = { task: Task; id: string; onBack(): void; onDelete(worker: Worker): void };

export function WorkerDetails({ task, id, onBack, onDelete }: Props) {
  const of = { taskId: task.id, id };
  const { result: worker, failure } = useWatch('workers.get', of);
  const writable = worker !== undefined && !worker.inherited && worker.state !== 'retracted';
  const answering = task.jobs.some(({ role, workerId }) => role === 'side' && workerId === id);

  return (
    <div class="scroller">
      <div class="column stack loose">
        <div class="stack">
          <p>
            <LinkButton onClick={onBack}>{t('worker.back')}</LinkButton>
          </p>
          <ErrorLine failure={failure} />
          {worker && <NodeLine node={worker} />}
          {worker?.blockedReason && (
            <Notice icon="circle-slash">
              <bdi>{worker.blockedReason}</bdi>
            </Notice>
          )}
          {worker?.recheck && (
            <Notice icon="warning" warning>
              {t('worker.recheckWhy')}
            </Notice>
          )}
          {worker?.jobId && <JobLinks id={worker.jobId} />}
          {writable && <Controls of={of} worker={worker} onDelete={() => onDelete(worker)} />}
        </div>
        {worker && (
          <>
            <Output of={of} />
            <Trace of={of} />
            <SideConversation of={of} writable={writable} answering={answering} />
          </>
        )}
      </div>
    </div>
  );
}

function Controls({ of, worker: { state }, onDelete }: { of: Ref; worker: Worker; onDelete(): void }) {
  const attempt = useAttempt();
  const underWay = state === 'pending' || state === 'running';
  const offered = {
    pause: underWay,
    resume: state === 'paused',
    stop: underWay || state === 'paused',
    rerun: canRerun(state),
  };
  return (
    <>
      <div class="buttons start">
        {(['pause', 'resume', 'stop', 'rerun'] as const)
          .filter((verb) => offered[verb])
          .map((verb) => (
            <Button
              key={verb}
              secondary
              disabled={attempt.busy}
              onClick={() => attempt.run(() => call(`workers.${verb}`, of))}
            >
              {t(`control.${verb}`)}
            </Button>
          ))}
        <Button secondary onClick={onDelete}>
          {t('output.delete')}
        </Button>
      </div>
      <ErrorLine failure={attempt.failure} />
    </>
  );
}

function JobLinks({ id }: { id: string }) {
  const job = useWatch('jobs.get', { id }).result;
  const attempt = useAttempt();
  if (!job) return null;

  const link = (label: string, action: 'editor.showJobLog' | 'editor.showJobChanges' | 'jobs.complete') => (
    <LinkButton onClick={() => attempt.run(() => call(action, { id }))}>{label}</LinkButton>
  );
  return (
    <>
      <p class="facts muted">
        <bdi>{job.profile}</bdi>
        <UsageText usage={job.usage} />
        {job.worktree && (
          <bdi class="path" dir="ltr">
            {job.worktree.branch}
          </bdi>
        )}
        {link(t('job.log'), 'editor.showJobLog')}
        {job.worktree && link(t('job.changes'), 'editor.showJobChanges')}
        {job.worktree && job.state === 'review' && link(t('job.complete'), 'jobs.complete')}
      </p>
      <ErrorLine failure={attempt.failure} />
    </>
  );
}

function Output({ of }: { of: Ref }) {
  const output = usePages('workers.output', { ...of, limit: 50 });
  return (
    <section class="stack">
      <h2>{t('worker.output')}</h2>
      <NodeRows nodes={output.items} />
      {output.items?.length === 0 && <p class="muted">{t('worker.nothing')}</p>}
      <More of={output} />
    </section>
  );
}

function Trace({ of }: { of: Ref }) {
  const trace = usePages('workers.trace', { ...of, limit: 50 });
  return (
    <section class="stack">
      <h2>{t('worker.trace')}</h2>
      <ol class="stack tight">
        {trace.items?.map(({ step, text }) => (
          <li key={step}>
            <Code dir="auto">{text}</Code>
          </li>
        ))}
      </ol>
      {trace.items?.length === 0 && <p class="muted">{t('worker.nothing')}</p>}
      <More of={trace} />
    </section>
  );
}

function SideConversation({ of, writable, answering }: { of: Ref; writable: boolean; answering: boolean }) {
  const messages = usePages('workers.conversation', of);
  if (!writable && !messages.items?.length) return null;
  return (
    <section class="stack">
      <h2>{t('side.title')}</h2>
      {messages.items?.map(({ id, role, text }) =>
        role === 'answer' ? (
          <Markdown key={id} text={text} />
        ) : role === 'question' ? (
          <p key={id} class="box prompt wraps" dir="auto">
            {text}
          </p>
        ) : (
          <Problem key={id}>{t('side.failed', { reason: text })}</Problem>
        ),
      )}
      <More of={messages} />
      {answering && <p class="muted">{t('side.answering')}</p>}
      {writable && (
        <Entry
          name={`ask ${of.id}`}
          label={t('side.ask')}
          onSend={(text) => call('workers.ask', { ...of, text })}
        />
      )}
    </section>
  );
}
