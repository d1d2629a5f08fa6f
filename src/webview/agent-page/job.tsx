import { useState } from 'preact/hooks';
import { isJobLive, isJobOver, type Job } from '../../protocol/jobs';
import { useNews } from '../announce';
import { useAttempt, usePages, useWatch } from '../hooks';
import { call, runOn, t } from '../host';
import { ApprovalRequest } from '../parts/approval';
import { Button, Icon, LinkButton, TextField } from '../parts/controls';
import { Markdown } from '../parts/markdown';
import { More } from '../parts/more';
import { ErrorLine, Problem } from '../parts/notice';
import { Time } from '../parts/time';
import { UsageText } from '../parts/usage';
import { ReviewPanel } from '../worktrees/review-panel';

export function JobRow({ job, open, onToggle }: { job: Job; open: boolean; onToggle(): void }) {
  const { prompt, state, stopRequested } = job;
  useNews([[job.id, t('announce.status', { name: prompt.slice(0, 60), status: t(`jobState.${state}`) })]]);
  return (
    <li class="job stack">
      <button type="button" class="line" aria-expanded={open} onClick={onToggle}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        <span class="grow clipped" dir="auto">
          {prompt.slice(0, 300)}
        </span>
        <span class={`pill ${state}`}>
          {stopRequested && !isJobOver(state) ? t('turn.stopping') : t(`jobState.${state}`)}
        </span>
      </button>
      {open && <JobDetails job={job} />}
    </li>
  );
}

function JobDetails({ job }: { job: Job }) {
  const { id, agentId, state, profile, worktree, sessionId, reply, error, usage } = job;
  const approvals = useWatch('approvals.list', { agentId: agentId ?? undefined }).result?.items ?? [];
  const [input, setInput] = useState('');
  const attempt = useAttempt();
  const ended = !isJobLive(state) && state !== 'queued';

  const send = () =>
    input.trim() &&
    !attempt.busy &&
    attempt.run(() => call('jobs.send', { id, text: input }).then(() => setInput('')));
  const openConversation = async () => {
    const agent = await call('jobs.openConversation', { id });
    await runOn('showTerminal', agent.id);
  };

  return (
    <div class="indented stack">
      <p class="facts muted">
        <bdi>{profile}</bdi>
        {worktree && (
          <bdi class="path" dir="ltr">
            {worktree.branch}
          </bdi>
        )}
        <UsageText usage={usage} />
      </p>
      <p class="facts">
        <LinkButton onClick={() => attempt.run(() => call('editor.showJobLog', { id }))}>
          {t('job.log')}
        </LinkButton>
        {worktree && (
          <LinkButton onClick={() => attempt.run(() => call('editor.showJobChanges', { id }))}>
            {t('job.changes')}
          </LinkButton>
        )}
        {ended && sessionId && (
          <LinkButton onClick={() => attempt.run(openConversation)}>{t('job.conversation')}</LinkButton>
        )}
      </p>

      <History id={id} />
      {state === 'uncertain' && <p class="muted">{t('job.uncertain')}</p>}
      {error && state === 'failed' && (
        <Problem>
          <bdi class="wraps">{error}</bdi>
        </Problem>
      )}
      {reply && ended && <Markdown text={reply} />}
      {worktree && state === 'review' && <ReviewPanel owner={{ jobId: id }} />}
      {approvals
        .filter(({ jobId }) => jobId === id)
        .map((approval) => (
          <ApprovalRequest key={approval.id} approval={approval} />
        ))}

      {!isJobOver(state) && (
        <>
          <TextField showLabel label={t('job.input')} value={input} onInput={setInput} onEnter={send} />
          <div class="buttons start">
            {ended && (
              <Button
                disabled={attempt.busy}
                onClick={() => attempt.run(() => call('jobs.complete', { id }))}
              >
                {t('job.complete')}
              </Button>
            )}
            <Button
              secondary
              disabled={attempt.busy}
              onClick={() => attempt.run(() => call('jobs.stop', { id }))}
            >
              {t('job.stop')}
            </Button>
          </div>
        </>
      )}
      <ErrorLine failure={attempt.failure} />
    </div>
  );
}

function History({ id }: { id: string }) {
  const history = usePages('jobs.history', { id, limit: 50 });
  return (
    <details>
      <summary class="muted">{t('job.history')}</summary>
      <ol class="stack tight">
        {history.items?.map((entry) => (
          <li key={entry.id} class="wraps">
            <Time at={entry.createdAt} />{' '}
            <strong>{t(entry.state ? `jobState.${entry.state}` : 'step.input')}</strong>{' '}
            <bdi>{entry.text}</bdi>
          </li>
        ))}
      </ol>
      <More of={history} />
    </details>
  );
}
