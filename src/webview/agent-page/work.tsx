import type { Delegation } from '../../protocol/team';
import { useAttempt, useKept, usePages } from '../hooks';
import { call, openAgent, t } from '../host';
import { Button, Icon, LinkButton, TextArea } from '../parts/controls';
import { More } from '../parts/more';
import { ErrorLine } from '../parts/notice';
import { JobRow } from './job';
import type { TabProps } from './tab';

export function Work({ agent: { id: agentId }, at, onMove }: TabProps) {
  const jobs = usePages('jobs.list', { agentId, newestFirst: true, limit: 25 });
  const delegations = usePages('delegations.list', { agentId, newestFirst: true, limit: 25 });
  const files = usePages('files.list', { agentId, limit: 50 });

  return (
    <div class="scroller">
      <div class="column stack loose">
        <section class="stack">
          <h2>{t('jobs.title')}</h2>
          <NewJob agentId={agentId} onStarted={onMove} />
          <ul class="rows">
            {jobs.items?.map((job) => (
              <JobRow
                key={job.id}
                job={job}
                open={job.id === at}
                onToggle={() => onMove(job.id === at ? undefined : job.id)}
              />
            ))}
          </ul>
          <More of={jobs} />
        </section>

        <section class="stack">
          <h2>{t('delegations.title')}</h2>
          {delegations.items?.length === 0 && <p class="muted">{t('delegations.empty')}</p>}
          <ul class="rows">
            {delegations.items?.map((delegation) => (
              <DelegationRow key={delegation.id} delegation={delegation} agentId={agentId} />
            ))}
          </ul>
          <More of={delegations} />
        </section>

        <section class="stack">
          <h2>{t('files.title')}</h2>
          {files.items?.length === 0 && <p class="muted">{t('files.empty')}</p>}
          <ul class="rows">
            {files.items?.map(({ id, kind, name, path, size }) => (
              <li key={id} class="line">
                <Icon name="file" />
                <span class="grow">
                  <LinkButton onClick={() => call('editor.openPath', { path })}>
                    <bdi>{name}</bdi>
                  </LinkButton>
                </span>
                <span class="muted">{t('files.facts', { kind, kilobytes: Math.ceil(size / 1000) })}</span>
              </li>
            ))}
          </ul>
          <More of={files} />
        </section>
      </div>
    </div>
  );
}

function NewJob({ agentId, onStarted }: { agentId: string; onStarted(id: string): void }) {
  const [prompt, setPrompt] = useKept('jobDraft', '');
  const attempt = useAttempt();
  const ready = prompt.trim() !== '' && !attempt.busy;

  const start = () =>
    ready &&
    attempt.run(async () => {
      onStarted((await call('jobs.create', { agentId, prompt })).id);
      setPrompt('');
    });

  return (
    <div class="composer">
      <TextArea
        showLabel
        label={t('jobs.prompt')}
        rows={2}
        value={prompt}
        onInput={setPrompt}
        onEnter={start}
      />
      <ErrorLine failure={attempt.failure} />
      <div class="buttons">
        <Button disabled={!ready} onClick={start}>
          {t('jobs.start')}
        </Button>
      </div>
    </div>
  );
}

function DelegationRow({
  delegation: { id, from, to, fromName, toName, state, text },
  agentId,
}: {
  delegation: Delegation;
  agentId: string;
}) {
  const attempt = useAttempt();
  const sent = from === agentId;
  return (
    <li class="stack tight">
      <div class="facts">
        <span class="grow">
          <LinkButton onClick={() => openAgent(sent ? to : from, 'conversation')}>
            {sent ? t('delegations.to', { name: toName }) : t('delegations.from', { name: fromName })}
          </LinkButton>
        </span>
        <span class="muted">{t(`delegationState.${state}`)}</span>
        {state === 'outstanding' && (
          <LinkButton onClick={() => attempt.run(() => call('delegations.cancel', { id }))}>
            {t('button.cancel')}
          </LinkButton>
        )}
      </div>
      <p class="two-lines" dir="auto" title={text.slice(0, 2000)}>
        {text.slice(0, 600)}
      </p>
      <ErrorLine failure={attempt.failure} />
    </li>
  );
}
