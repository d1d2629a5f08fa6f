import { useState } from 'preact/hooks';
import type { TabProps } from '../agent-page/tab';
import { usePages, useWatch } from '../hooks';
import { t } from '../host';
import { LinkButton } from '../parts/controls';
import { More } from '../parts/more';
import { Time } from '../parts/time';
import { ReviewPanel } from './review-panel';
import { Collisions } from './status';
import { Unsaved } from './turn-files';
import { RestoreDialog } from './undo-dialogs';

export function Changes({ agent: { id: agentId, worktree }, at, onMove }: TabProps) {
  const status = useWatch('worktrees.get', { agentId }).result;
  const checkpoints = usePages('checkpoints.list', { agentId, newestFirst: true, limit: 25 });
  const [restoring, setRestoring] = useState<string>();

  return (
    <div class="scroller">
      <div class="column stack loose">
        {!worktree && <p class="muted">{t('changes.noWorktree')}</p>}
        {status && checkpoints.items && (
          <div class="stack">
            <ReviewPanel
              owner={{ agentId }}
              version={[status.changes, status.baseConflicts, checkpoints.items[0]?.id]}
              merging={at === 'merge'}
              onSettled={() => onMove(undefined)}
            />
            <Collisions collisions={status.collisions} />
          </div>
        )}

        <section class="stack">
          <h2>{t('checkpoint.title')}</h2>
          {checkpoints.items?.length === 0 && <p class="muted">{t('checkpoint.none')}</p>}
          <ul class="rows">
            {checkpoints.items?.map((checkpoint) => (
              <li key={checkpoint.id}>
                <div class="line wide-gap">
                  <span class="grow">
                    {checkpoint.kind === 'after' && !checkpoint.turnId
                      ? t('checkpoint.outcome')
                      : t(`checkpointKind.${checkpoint.kind}`)}
                    {checkpoint.turnId && (
                      <span class="block clipped muted" dir="auto" title={checkpoint.prompt ?? undefined}>
                        {checkpoint.prompt || t('turn.typed')}
                      </span>
                    )}
                  </span>
                  <span class="small">
                    <Time at={checkpoint.createdAt} />
                  </span>
                  <LinkButton
                    disabled={checkpoint.error !== null}
                    onClick={() => setRestoring(checkpoint.id)}
                  >
                    {t('rewind.open')}
                  </LinkButton>
                </div>
                <Unsaved checkpoint={checkpoint} />
              </li>
            ))}
          </ul>
          <More of={checkpoints} />
        </section>
      </div>
      {restoring && <RestoreDialog id={restoring} onClose={() => setRestoring(undefined)} />}
    </div>
  );
}
