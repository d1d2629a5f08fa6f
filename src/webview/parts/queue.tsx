import { useState } from 'preact/hooks';
import type { Turn } from '../../protocol/turns';
import { useAttempt, usePages } from '../hooks';
import { call, t } from '../host';
import { Button, Icon, IconButton, LinkButton, TextArea } from './controls';
import { ErrorLine } from './notice';

/** An agent's queued turns, in the order in which they will run. */
export function Queue({ agentId }: { agentId: string }) {
  const { items = [], hasMore, loadMore } = usePages('turns.list', { agentId, state: 'queued', limit: 20 });
  return (
    <ol class="queue" aria-label={t('queue.title')}>
      {items.map((turn) => (
        <QueuedTurn key={turn.id} turn={turn} />
      ))}
      {hasMore && (
        <li>
          <LinkButton onClick={loadMore}>{t('list.more')}</LinkButton>
        </li>
      )}
    </ol>
  );
}

function QueuedTurn({ turn: { id, text, sender } }: { turn: Turn }) {
  const [edited, setEdited] = useState<string>();
  const attempt = useAttempt();
  const stopEditing = () => setEdited(undefined);

  if (edited !== undefined) {
    const save = () => attempt.run(() => call('turns.update', { id, text: edited }).then(stopEditing));
    return (
      <li class="editing">
        <TextArea
          label={t('queue.edit')}
          rows={3}
          value={edited}
          onInput={setEdited}
          onEnter={save}
          onEscape={stopEditing}
        />
        <ErrorLine failure={attempt.failure} />
        <div class="buttons">
          <Button secondary onClick={stopEditing}>
            {t('button.cancel')}
          </Button>
          <Button onClick={save}>{t('button.save')}</Button>
        </div>
      </li>
    );
  }

  return (
    <li>
      <div class="line">
        <Icon name={sender ? 'mail' : 'watch'} />
        <span class="clipped grow" dir="auto" title={text.slice(0, 2000)}>
          {sender && <strong>{sender.name} </strong>}
          {text.slice(0, 400)}
        </span>
        <IconButton icon="edit" label={t('queue.edit')} onClick={() => setEdited(text)} />
        <IconButton
          icon="close"
          label={t('queue.cancel')}
          onClick={() => attempt.run(() => call('turns.stop', { id }))}
        />
      </div>
      <ErrorLine failure={attempt.failure} />
    </li>
  );
}
