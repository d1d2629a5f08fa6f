import { signal } from '@preact/signals';
import type { Failure } from '../../protocol/errors';
import { call, t } from '../host';
import { Button, LinkButton } from './controls';
import { ErrorLine } from './notice';

// Rows come and go as the list scrolls, so this is kept outside them.
const inFlight = signal<string | undefined>(undefined);
const failures = signal<Record<string, Failure | undefined>>({});

export const isReopening = () => inFlight.value !== undefined;

async function reopen(id: string, fresh: boolean): Promise<void> {
  const setFailure = (failure?: Failure) => {
    failures.value = { ...failures.value, [id]: failure };
  };
  inFlight.value = id;
  setFailure();
  await call('agents.reopen', { id, fresh }).catch(setFailure);
  inFlight.value = undefined;
}

export function ReopenButton({ id }: { id: string }) {
  return (
    <Button secondary disabled={isReopening()} onClick={() => reopen(id, false)}>
      {t(inFlight.value === id ? 'archive.reopening' : 'archive.reopen')}
    </Button>
  );
}

export function ReopenFailure({ id }: { id: string }) {
  const failure = failures.value[id];
  return (
    <ErrorLine failure={failure}>
      {t('archive.failed', { reason: failure?.message ?? '' })}{' '}
      {failure?.details?.offer === 'fresh' && (
        <LinkButton disabled={isReopening()} onClick={() => reopen(id, true)}>
          {t('archive.fresh')}
        </LinkButton>
      )}
    </ErrorLine>
  );
}
