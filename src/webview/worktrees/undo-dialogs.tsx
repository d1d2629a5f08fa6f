import { useState } from 'preact/hooks';
import type { Preview } from '../../protocol/worktrees';
import { useAnswer, useAttempt } from '../hooks';
import { type Answer, call, t } from '../host';
import { Button, TextField } from '../parts/controls';
import { Dialog } from '../parts/dialog';
import { ErrorLine, Notice } from '../parts/notice';
import { FileList, someOf } from './files';

type Props = { id: string; onClose(): void };

export function RestoreDialog({ id, onClose }: Props) {
  const preview = useAnswer('checkpoints.previewRestore', { id });
  const { busy, failure, run } = useAttempt();
  const restore = () => run(() => call('checkpoints.restore', { id }).then(onClose));

  return (
    <Dialog
      title={t('rewind.title')}
      busy={busy}
      onCancel={onClose}
      footer={<ErrorLine failure={failure} />}
      actions={
        <Button disabled={busy || !preview.result?.changes.length} onClick={restore}>
          {t('rewind.button')}
        </Button>
      }
    >
      <Effects {...preview} />
    </Dialog>
  );
}

export function RetractDialog({ id, onClose }: Props) {
  const preview = useAnswer('turns.previewRetract', { id });
  const [reason, setReason] = useState('');
  const { busy, failure, run } = useAttempt();
  const ready = !busy && reason.trim() !== '' && preview.result?.conflicts.length === 0;
  const retract = () => ready && run(() => call('turns.retract', { id, reason }).then(onClose));

  return (
    <Dialog
      title={t('retract.title')}
      busy={busy}
      onCancel={onClose}
      footer={
        <>
          <TextField
            showLabel
            label={t('retract.reason')}
            value={reason}
            onInput={setReason}
            onEnter={retract}
          />
          <ErrorLine failure={failure} />
        </>
      }
      actions={
        <Button disabled={!ready} onClick={retract}>
          {t('retract.button')}
        </Button>
      }
    >
      <p>{t('retract.explain')}</p>
      <Effects {...preview} />
    </Dialog>
  );
}

function Effects({
  result,
  failure,
}: { result?: Preview } & Pick<Answer<'turns.previewRetract'>, 'failure'>) {
  if (failure) return <ErrorLine failure={failure} />;
  if (!result) return <p class="muted">{t('preview.loading')}</p>;
  const { changes, leftAlone, conflicts, shared, saved } = result;
  const warn = (text: string) => (
    <Notice icon="warning" warning>
      {text}
    </Notice>
  );

  if (conflicts.length > 0) return warn(t('preview.conflicts', { files: someOf(conflicts) }));
  return (
    <>
      {shared && changes.length > 0 && warn(t('preview.shared'))}
      {changes.length > 0 && <FileList planned changes={changes} />}
      {leftAlone.length > 0 && warn(t('preview.leftAlone', { files: someOf(leftAlone) }))}
      <p class="muted">
        {t(changes.length > 0 ? 'preview.undoable' : saved ? 'preview.none' : 'preview.unsaved')}
      </p>
    </>
  );
}
