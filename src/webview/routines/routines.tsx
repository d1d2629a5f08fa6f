import { useState } from 'preact/hooks';
import type { Automation } from '../../protocol/routines';
import type { TabProps } from '../agent-page/tab';
import { useAttempt, useKept, usePages } from '../hooks';
import { call, t } from '../host';
import { Confirm } from '../parts/confirm';
import { Button, IconButton } from '../parts/controls';
import { More } from '../parts/more';
import { ErrorLine } from '../parts/notice';
import { AutomationForm, type Draft, draftOf } from './automation-form';
import { Reflections } from './reflections';
import { describeNext, describeSchedule, formatTime } from './times';
import './routines.css';

export function Routines({ agent: { id: agentId, state } }: TabProps) {
  const automations = usePages('automations.list', { agentId });
  const [draft, setDraft] = useKept<Draft | null>('automationDraft', null);
  // A draft from an earlier visit must not take the focus from the tabs.
  const [kept] = useState(draft);
  const form = draft && (
    <AutomationForm agentId={agentId} draft={draft} focused={draft !== kept} onChange={setDraft} />
  );

  return (
    <div class="scroller">
      <div class="column stack loose">
        <section class="stack">
          <div class="line wrap">
            <h2 class="grow">{t('automation.title')}</h2>
            <Button secondary disabled={draft !== null} onClick={() => setDraft(draftOf())}>
              {t('automation.new')}
            </Button>
          </div>
          {!automations.items?.some(({ id }) => id === draft?.id) && form}
          {automations.items?.length === 0 && !draft && <p class="muted">{t('automation.empty')}</p>}
          <ul class="rows">
            {automations.items?.map((automation) => (
              <li key={automation.id}>
                {automation.id === draft?.id ? (
                  form
                ) : (
                  <Row
                    automation={automation}
                    archived={state === 'archived'}
                    onEdit={draft ? undefined : () => setDraft(draftOf(automation))}
                  />
                )}
              </li>
            ))}
          </ul>
          <More of={automations} />
        </section>
        <Reflections agentId={agentId} />
      </div>
    </div>
  );
}

function Row({
  automation,
  archived,
  onEdit,
}: {
  automation: Automation;
  archived: boolean;
  onEdit?(): void;
}) {
  const { id, prompt, schedule, state, nextTimes, lastFiredAt } = automation;
  const [deleting, setDeleting] = useState(false);
  const attempt = useAttempt();
  const remove = () => call('automations.delete', { id });
  const paused = state === 'paused';

  return (
    <div class="stack tight">
      <div class="line">
        <strong class="wraps">{describeSchedule(schedule)}</strong>
        {state !== 'active' && (
          <span class={state === 'proposed' ? 'pill review' : 'pill'}>
            {t('automation.state', { state })}
          </span>
        )}
        <span class="grow" />
        {(paused || state === 'active') && (
          <IconButton
            icon={paused ? 'play' : 'debug-pause'}
            label={t(paused ? 'automation.resume' : 'automation.pause')}
            onClick={() => attempt.run(() => call('automations.update', { id, paused: !paused }))}
          />
        )}
        <IconButton icon="edit" label={t('automation.edit')} disabled={!onEdit} onClick={() => onEdit?.()} />
        {state !== 'proposed' && (
          <IconButton icon="trash" label={t('automation.delete')} onClick={() => setDeleting(true)} />
        )}
      </div>
      {/* What the user accepts is shown whole. */}
      <p class={state === 'proposed' ? 'wraps' : 'two-lines'} dir="auto" title={prompt.slice(0, 2000)}>
        {prompt}
      </p>
      <p class="facts muted small">
        {nextTimes.length > 0 && (
          <span>
            {archived && state === 'active' ? t('automation.waits') : describeNext(nextTimes, schedule)}
          </span>
        )}
        {lastFiredAt && <span>{t('automation.last', { time: formatTime(lastFiredAt, schedule) })}</span>}
      </p>
      {state === 'proposed' && (
        <div class="buttons start">
          <Button onClick={() => attempt.run(() => call('automations.accept', { id }))}>
            {t('automation.accept')}
          </Button>
          <Button secondary onClick={() => attempt.run(remove)}>
            {t('automation.decline')}
          </Button>
        </div>
      )}
      <ErrorLine failure={attempt.failure} />
      {deleting && (
        <Confirm
          title={t('automation.deleteTitle')}
          button={t('automation.delete')}
          run={remove}
          onClose={() => setDeleting(false)}
        >
          <p class="wraps" dir="auto">
            {prompt}
          </p>
        </Confirm>
      )}
    </div>
  );
}
