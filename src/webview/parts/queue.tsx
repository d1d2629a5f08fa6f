import { useState } from 'preact/hooks';
import type { Agent } from '../../protocol/agents';
import type { Turn } from '../../protocol/turns';
import { useAttempt, usePages } from '../hooks';
import { call, t } from '../host';
import { Button, Icon, IconButton, TextArea } from './controls';
import { More } from './more';
import { ErrorLine } from './notice';

type Edit = Pick<Turn, 'id' | 'text'>;

/** An agent's queued turns, in the order in which they will run. An edit outlives its turn's place in the queue. */
export function Queue({ agent: { id: agentId, queued } }: { agent: Agent }) {
  const [edit, setEdit] = useState<Edit>();
  return queued > 0 || edit ? <QueueList agentId={agentId} edit={edit} onEdit={setEdit} /> : null;
}

function QueueList({
  agentId,
  edit,
  onEdit,
}: {
  agentId: string;
  edit: Edit | undefined;
  onEdit(edit?: Edit): void;
}) {
  const turns = usePages('turns.list', { agentId, state: 'queued', limit: 20 });
  const { items = [] } = turns;

  return (
    <div class="queue">
      <ol aria-label={t('queue.title')}>
        {items
          .filter(({ id }) => id !== edit?.id)
          .map((turn) => (
            <QueuedTurn key={turn.id} turn={turn} onEdit={() => onEdit(turn)} />
          ))}
      </ol>
      <More of={turns} />
      {edit && (
        <Editor
          agentId={agentId}
          edit={edit}
          gone={!items.some(({ id }) => id === edit.id)}
          onEdit={onEdit}
        />
      )}
    </div>
  );
}

function Editor({
  agentId,
  edit: { id, text },
  gone,
  onEdit,
}: {
  agentId: string;
  edit: Edit;
  gone: boolean;
  onEdit(edit?: Edit): void;
}) {
  const attempt = useAttempt();
  const close = () => onEdit(undefined);
  const save = () =>
    !attempt.busy &&
    attempt.run(() =>
      (gone ? call('turns.send', { agentId, text }) : call('turns.update', { id, text })).then(close),
    );

  return (
    <div class="editing">
      <TextArea
        label={t('queue.edit')}
        focused
        rows={3}
        value={text}
        onInput={(next) => onEdit({ id, text: next })}
        onEnter={save}
        onEscape={close}
      />
      {gone && <p role="alert">{t('queue.left')}</p>}
      <ErrorLine failure={attempt.failure} />
      <div class="buttons">
        <Button secondary onClick={close}>
          {t('button.cancel')}
        </Button>
        <Button onClick={save}>{t(gone ? 'composer.send' : 'button.save')}</Button>
      </div>
    </div>
  );
}

function QueuedTurn({ turn: { id, text, sender }, onEdit }: { turn: Turn; onEdit(): void }) {
  const attempt = useAttempt();
  return (
    <li>
      <div class="line">
        <Icon name={sender ? 'mail' : 'watch'} />
        {sender && (
          <strong class="clipped sender" dir="auto" title={sender.name}>
            {sender.name}
          </strong>
        )}
        <span class="clipped grow" dir="auto" title={text.slice(0, 2000)}>
          {text.slice(0, 400)}
        </span>
        <IconButton icon="edit" label={t('queue.edit')} onClick={onEdit} />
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
