import { Cadence, type Reflection } from '../../protocol/routines';
import { useAttempt, usePages, useWatch } from '../hooks';
import { call, openAgent, t } from '../host';
import { Patch } from '../parts/code';
import { LinkButton, Select } from '../parts/controls';
import { More } from '../parts/more';
import { ErrorLine } from '../parts/notice';
import { formatTime } from './times';

export function Reflections({ agentId }: { agentId: string }) {
  const plan = useWatch('reflections.getPlan', { agentId }).result;
  const reflections = usePages('reflections.list', { agentId, limit: 10 });
  const attempt = useAttempt();

  return (
    <section class="stack">
      <h2>{t('reflection.title')}</h2>
      <p class="muted">{t('reflection.hint')}</p>
      <div class="fields schedule">
        <Select
          label={t('reflection.cadence')}
          value={plan?.cadence ?? 'off'}
          options={Cadence.options.map((value) => ({ value, label: t(`cadence.${value}`) }))}
          onChange={(cadence) =>
            attempt.run(() => call('reflections.setPlan', { agentId, cadence: cadence as Cadence }))
          }
        />
      </div>
      <ErrorLine failure={attempt.failure} />
      <ul class="rows">
        {reflections.items?.map((reflection) => (
          <Row key={reflection.id} agentId={agentId} reflection={reflection} />
        ))}
      </ul>
      <More of={reflections} />
    </section>
  );
}

function Row({
  agentId,
  reflection: { id, state, memoryPatch, soulChanged, createdAt },
}: {
  agentId: string;
  reflection: Reflection;
}) {
  const attempt = useAttempt();
  const changed = memoryPatch ? (soulChanged ? 'both' : 'memory') : soulChanged ? 'soul' : 'nothing';
  const summary = (
    <>
      {t('reflection.outcome', { outcome: state === 'done' ? changed : state })}{' '}
      <span class="muted">· {formatTime(createdAt)}</span>
    </>
  );
  if (changed === 'nothing') return <li>{summary}</li>;

  const lines = memoryPatch?.slice(memoryPatch.indexOf('@@')).trimEnd().split('\n').slice(1);
  return (
    <li>
      <details>
        <summary>{summary}</summary>
        <div class="stack tight indented">
          {lines && <Patch lines={lines} />}
          <p class="facts">
            {lines && state === 'done' && (
              <LinkButton onClick={() => attempt.run(() => call('reflections.undo', { id }))}>
                {t('soul.undo')}
              </LinkButton>
            )}
            {soulChanged && (
              <LinkButton onClick={() => openAgent(agentId, 'settings')}>{t('soul.history')}</LinkButton>
            )}
          </p>
          <ErrorLine failure={attempt.failure} />
        </div>
      </details>
    </li>
  );
}
