import { useState } from 'preact/hooks';
import { fateOf } from '../../protocol/graph';
import { DeleteMode, type Effects, PREVIEWED, type Task, type Worker } from '../../protocol/tasks';
import { useAttempt, useWatch } from '../hooks';
import { call, t } from '../host';
import { Button, TextArea } from '../parts/controls';
import { Dialog } from '../parts/dialog';
import { ErrorLine, Notice } from '../parts/notice';

type Props = { task: Task; worker: Worker; onCancel(): void; onDeleted(): void };

export function DeleteOutputDialog({ task, worker, onCancel, onDeleted }: Props) {
  const of = { taskId: task.id, id: worker.id };
  const live = useWatch('workers.previewDelete', of);
  const [mode, setMode] = useState<DeleteMode>('retract');
  const [reason, setReason] = useState('');
  const attempt = useAttempt();

  // The deletion itself makes the preview fail, and what was agreed to must stay on screen meanwhile.
  const [preview, setPreview] = useState(live.result);
  if (live.result && live.result !== preview && !attempt.busy) setPreview(live.result);

  const expectedState = preview?.state ?? worker.state;
  const confirm = () =>
    attempt.run(() => call('workers.delete', { ...of, mode, reason, expectedState }).then(onDeleted));

  return (
    <Dialog
      title={t('output.title', { id: worker.id })}
      busy={attempt.busy}
      onCancel={onCancel}
      actions={
        <Button
          danger={mode === 'permanent'}
          disabled={attempt.busy || !preview || !reason.trim()}
          onClick={confirm}
        >
          {t('output.mode', { mode })}
        </Button>
      }
      footer={
        <>
          <TextArea label={t('output.reason')} showLabel rows={2} value={reason} onInput={setReason} />
          <ErrorLine failure={attempt.failure ?? (attempt.busy ? undefined : live.failure)} />
        </>
      }
    >
      <p class="muted two-lines subject" dir="auto" title={worker.text}>
        {worker.text}
      </p>
      <p>
        {t('output.fate', { fate: fateOf(expectedState) })} {t('output.told', { state: task.state })}
      </p>
      <div class="stack" role="radiogroup" aria-label={t('output.how')}>
        {DeleteMode.options.map((each) => (
          <label key={each} class="box mode line top">
            <input type="radio" name="mode" checked={mode === each} onChange={() => setMode(each)} />
            <span class="grow">
              <strong class="block">{t('output.mode', { mode: each })}</strong>
              <span class="muted">{t('output.modeDetail', { mode: each })}</span>
            </span>
          </label>
        ))}
      </div>
      {preview && (
        <Consequences effects={mode === 'retract' ? preview.retract : preview} texts={preview.texts} />
      )}
    </Dialog>
  );
}

function Consequences({ effects, texts }: { effects: Effects; texts: { id: string; text: string }[] }) {
  const { removes, marks, spares, reopens, blockers } = effects;
  const lists: Record<'removes' | 'marks' | 'reopens' | 'spares', { id: string; why?: string }[]> = {
    removes: removes.map((id) => ({ id })),
    marks: marks.map((id) => ({ id })),
    reopens: reopens.map((id) => ({ id })),
    spares,
  };

  return (
    <>
      {blockers.length > 0 && (
        <Notice icon="warning" warning>
          {t('worker.holdsRunning', { names: blockers.map(({ id }) => id) })}
        </Notice>
      )}
      {Object.entries(lists)
        .filter(([, nodes]) => nodes.length > 0)
        .map(([effect, nodes]) => (
          <section key={effect} class={`stack tight ${effect}`}>
            <h3>{t('output.effect', { effect, count: nodes.length })}</h3>
            <ul class="stack tight">
              {nodes.slice(0, PREVIEWED).map(({ id, why }) => (
                <li key={id} class="node line top">
                  <bdi class="node-id clipped" title={id}>
                    {id}
                  </bdi>
                  <span class="grow">
                    <bdi class="block wraps">{texts.find((node) => node.id === id)?.text}</bdi>
                    {why && <span class="muted small">{t('output.why', { why })}</span>}
                  </span>
                </li>
              ))}
            </ul>
            {nodes.length > PREVIEWED && (
              <p class="muted">{t('output.more', { count: nodes.length - PREVIEWED })}</p>
            )}
          </section>
        ))}
    </>
  );
}
