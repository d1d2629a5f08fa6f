import type { Automation, Schedule } from '../../protocol/routines';
import { useAttempt, useWatch } from '../hooks';
import { call, t } from '../host';
import { Button, Select, TextArea, TextField } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { describeNext, intervalOf, UNITS, type Unit } from './times';

const KINDS = ['at', 'every', 'cron'] as const;

export type Draft = {
  /** The automation that is being edited. */
  id?: string;
  prompt: string;
  kind: (typeof KINDS)[number];
  at: string;
  count: string;
  unit: Unit;
  cron: string;
  timezone: string;
};

/** A time as a date field holds it: local, to the minute. */
const fieldTime = (date: Date) =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export function draftOf(automation?: Automation): Draft {
  const blank: Draft = {
    ...{ prompt: '', kind: 'cron', count: '1', unit: 'hour', cron: '0 9 * * 1-5' },
    at: fieldTime(new Date(Date.now() + 3_600_000)),
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  if (!automation) return blank;

  const { id, prompt, schedule } = automation;
  const draft = { ...blank, id, prompt };
  if ('cron' in schedule) return { ...draft, ...schedule } as Draft;
  if ('at' in schedule) return { ...draft, kind: 'at', at: fieldTime(new Date(schedule.at)) };
  const { count, unit } = intervalOf(schedule.everySeconds);
  return { ...draft, kind: 'every', count: String(count), unit };
}

function scheduleOf({ kind, at, count, unit, cron, timezone }: Draft): Schedule {
  if (kind === 'cron') return { cron, timezone: timezone.trim() || undefined };
  // The zone of the user's screen may not be that of the machine with the agents.
  return kind === 'at'
    ? { at: at && new Date(at).toISOString() }
    : { everySeconds: Number(count) * UNITS[unit] };
}

type Props = { agentId: string; draft: Draft; focused: boolean; onChange(draft: Draft | null): void };

export function AutomationForm({ agentId, draft, focused, onChange }: Props) {
  const { id, prompt, kind } = draft;
  const schedule = scheduleOf(draft);
  const preview = useWatch('automations.preview', { schedule });
  const attempt = useAttempt();

  const change = (more: Partial<Draft>) => onChange({ ...draft, ...more });
  const save = () =>
    attempt.run(async () => {
      await (id
        ? call('automations.update', { id, prompt, schedule })
        : call('automations.create', { agentId, prompt, schedule }));
      onChange(null);
    });
  const lacksCount = kind === 'every' && !/^\s*[1-9]\d*\s*$/.test(draft.count);

  return (
    <div class="box stack">
      <TextArea
        showLabel
        label={t('automation.prompt')}
        focused={focused}
        rows={3}
        value={prompt}
        onInput={(text) => change({ prompt: text })}
      />
      <div class="fields schedule">
        <Select
          label={t('schedule.when')}
          value={kind}
          options={KINDS.map((value) => ({ value, label: t('schedule.kind', { kind: value }) }))}
          onChange={(value) => change({ kind: value as Draft['kind'] })}
        />
        {kind === 'at' && (
          <label class="select">
            {t('schedule.at')}
            <input
              type="datetime-local"
              value={draft.at}
              onInput={(event) => change({ at: event.currentTarget.value })}
            />
          </label>
        )}
        {kind === 'every' && (
          <>
            <TextField
              showLabel
              label={t('schedule.every')}
              value={draft.count}
              onInput={(count) => change({ count })}
            />
            <Select
              label={t('schedule.unit')}
              value={draft.unit}
              options={Object.keys(UNITS).map((unit) => ({
                value: unit,
                label: t('schedule.units', { unit }),
              }))}
              onChange={(unit) => change({ unit: unit as Unit })}
            />
          </>
        )}
        {kind === 'cron' && (
          <>
            <TextField
              showLabel
              ltr
              label={t('schedule.pattern')}
              value={draft.cron}
              onInput={(cron) => change({ cron })}
            />
            <TextField
              showLabel
              ltr
              label={t('schedule.zone')}
              value={draft.timezone}
              onInput={(timezone) => change({ timezone })}
            />
          </>
        )}
      </div>
      {preview.result && <p class="muted">{describeNext(preview.result.nextTimes, schedule)}</p>}
      <ErrorLine failure={preview.failure ?? attempt.failure}>
        {lacksCount ? t('schedule.needsCount') : undefined}
      </ErrorLine>
      <div class="buttons">
        <Button secondary onClick={() => onChange(null)}>
          {t('button.cancel')}
        </Button>
        <Button disabled={!prompt.trim() || !preview.result || attempt.busy} onClick={save}>
          {t('button.save')}
        </Button>
      </div>
    </div>
  );
}
