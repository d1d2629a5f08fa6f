import { useState } from 'preact/hooks';
import type { Turn } from '../../protocol/turns';
import type { Checkpoint } from '../../protocol/worktrees';
import { useAttempt, useWatch } from '../hooks';
import { call, t } from '../host';
import { LinkButton } from '../parts/controls';
import { ErrorLine, Notice, Problem } from '../parts/notice';
import { someOf } from './files';
import { RestoreDialog, RetractDialog } from './undo-dialogs';

/** Under a turn that has ended: its diff, and the ways back. */
export function TurnFiles({ turn: { id, endedAt, withdrawn, source } }: { turn: Turn }) {
  const around = useWatch('checkpoints.ofTurn', { id }).result;
  const [dialog, setDialog] = useState<'restore' | 'retract'>();
  const attempt = useAttempt();
  if (endedAt === null || source === 'muster') return null;
  const close = () => setDialog(undefined);

  return (
    <div class="outcome stack tight">
      {withdrawn && (
        <div class="withdrawn">
          <Notice icon="discard" warning>
            {t('retract.withdrawn', { reason: withdrawn.reason })}
          </Notice>
        </div>
      )}
      <p class="facts small">
        {around && around.changedFiles > 0 && (
          <>
            <LinkButton onClick={() => attempt.run(() => call('editor.showTurn', { id }))}>
              {t('turn.changedFiles', { count: around.changedFiles })}
            </LinkButton>
            <LinkButton onClick={() => setDialog('restore')}>{t('rewind.turn')}</LinkButton>
          </>
        )}
        {!withdrawn && <LinkButton onClick={() => setDialog('retract')}>{t('retract.open')}</LinkButton>}
      </p>
      {around && <Unsaved checkpoint={around.before.error ? around.before : around.after} />}
      <ErrorLine failure={attempt.failure} />
      {dialog === 'restore' && around && <RestoreDialog id={around.before.id} onClose={close} />}
      {dialog === 'retract' && <RetractDialog id={id} onClose={close} />}
    </div>
  );
}

export function Unsaved({ checkpoint: { error, skipped } }: { checkpoint: Checkpoint }) {
  if (error) return <Problem>{t('checkpoint.failed', { reason: error })}</Problem>;
  return skipped.length > 0 ? (
    <p class="muted small path">{t('checkpoint.skipped', { files: someOf(skipped) })}</p>
  ) : null;
}
