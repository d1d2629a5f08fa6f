import { useState } from 'preact/hooks';
import type { Owner, Review } from '../../protocol/worktrees';
import { useAnswer, useAttempt } from '../hooks';
import { call, t } from '../host';
import { Button, Checkbox, TextArea } from '../parts/controls';
import { Dialog } from '../parts/dialog';
import { ErrorLine, Notice, Outcome } from '../parts/notice';
import { FileList, someOf } from './files';

type Props = {
  owner: Owner;
  /** Changes whenever the files may have. */
  version?: unknown;
  merging?: boolean;
  onSettled?(): void;
};

/** An agent's or a job's changes against the base, and the ways to bring them there. */
export function ReviewPanel({ owner, version, merging, onSettled }: Props) {
  const [round, setRound] = useState(0);
  const { result: review, failure } = useAnswer('worktrees.review', owner, [version, round]);
  const [dialog, setDialog] = useState<'merge' | 'push' | undefined>(merging ? 'merge' : undefined);
  const [outcome, setOutcome] = useState('');
  const attempt = useAttempt();
  if (!review) return failure ? <ErrorLine failure={failure} /> : <p class="muted">{t('preview.loading')}</p>;

  const { base, changes, conflicts, skipped } = review;
  const blocked = attempt.busy || changes.length === 0;
  function settle(message = ''): void {
    setOutcome(message);
    setDialog(undefined);
    setRound((last) => last + 1);
    onSettled?.();
  }
  const step =
    (name: 'editor.review' | 'worktrees.update' | 'worktrees.handConflict', message?: string) => () =>
      attempt.run(() => call(name, owner).then(() => settle(message)));

  return (
    <section class="stack">
      <h2>{t('changes.against', { base })}</h2>
      {changes.length > 0 ? <FileList changes={changes} /> : <p class="muted">{t('changes.none')}</p>}
      {skipped.length > 0 && <Notice icon="info">{t('review.skipped', { files: someOf(skipped) })}</Notice>}
      {conflicts.length > 0 && (
        <Notice icon="git-merge" warning>
          {t('card.baseConflict', { base, files: someOf(conflicts) })}
        </Notice>
      )}
      <div class="buttons start">
        {conflicts.length > 0 ? (
          <Button disabled={attempt.busy} onClick={step('worktrees.handConflict', t('merge.handed'))}>
            {t('merge.hand')}
          </Button>
        ) : (
          <Button disabled={blocked} onClick={() => setDialog('merge')}>
            {t('merge.open')}
          </Button>
        )}
        <Button secondary disabled={blocked} onClick={step('editor.review')}>
          {t('card.review')}
        </Button>
        <Button
          secondary
          disabled={attempt.busy || conflicts.length > 0}
          onClick={step('worktrees.update', t('merge.updated', { base }))}
        >
          {t('merge.update')}
        </Button>
        <Button secondary disabled={blocked} onClick={() => setDialog('push')}>
          {t('push.open')}
        </Button>
      </div>
      {outcome && !attempt.failure && <Outcome text={outcome} />}
      <ErrorLine failure={attempt.failure} />
      {changes.length > 0 && (dialog === 'push' || (dialog === 'merge' && conflicts.length === 0)) && (
        <CommitDialog owner={owner} review={review} pushing={dialog === 'push'} onClose={settle} />
      )}
    </section>
  );
}

function CommitDialog({
  owner,
  pushing,
  onClose,
  ...props
}: {
  owner: Owner;
  review: Review;
  pushing: boolean;
  onClose(outcome?: string): void;
}) {
  // What the user is looking at must not change under their hand.
  const [{ base, changes, tree: reviewed, outdated, message: proposed }] = useState(props.review);
  const [message, setMessage] = useState(proposed);
  const [squash, setSquash] = useState(false);
  const [close, setClose] = useState(false);
  const { busy, failure, run } = useAttempt();

  async function submit(): Promise<void> {
    const request = { ...owner, message, reviewed };
    if (pushing) await call('editor.push', request);
    else await call('worktrees.merge', { ...request, squash, close });
    onClose(pushing ? undefined : t('merge.done', { base }));
  }

  return (
    <Dialog
      title={pushing ? t('push.title') : t('merge.title', { base })}
      busy={busy}
      onCancel={() => onClose()}
      footer={<ErrorLine failure={failure} />}
      actions={
        <Button disabled={busy || !message.trim()} onClick={() => run(submit)}>
          {t(pushing ? 'push.button' : 'merge.button')}
        </Button>
      }
    >
      {outdated && (
        <Notice icon="warning" warning>
          {t('merge.outdated')}
        </Notice>
      )}
      <FileList changes={changes} />
      <TextArea showLabel rows={3} label={t('merge.message')} value={message} onInput={setMessage} />
      {!pushing && (
        <div class="stack tight">
          <Checkbox label={t('merge.squash')} checked={squash} onChange={setSquash} />
          {owner.agentId && <Checkbox label={t('merge.close')} checked={close} onChange={setClose} />}
        </div>
      )}
    </Dialog>
  );
}
