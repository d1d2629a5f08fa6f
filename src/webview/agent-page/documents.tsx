import { diffLines } from 'diff';
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SoulChange } from '../../protocol/belongings';
import { useAttempt, useKept, usePages } from '../hooks';
import { call, t } from '../host';
import { Patch } from '../parts/code';
import { Button, LinkButton, TextArea, TextField } from '../parts/controls';
import { More } from '../parts/more';
import { ErrorLine } from '../parts/notice';
import { Time } from '../parts/time';

type Version<Revision> = { text: string; revision: Revision };

type EditorProps<Revision> = {
  name: 'soul' | 'memory';
  /** Changes when there is reason to load again. */
  news?: unknown;
  load(): Promise<Version<Revision>>;
  save(version: Version<Revision>): Promise<Version<Revision>>;
  children?: ComponentChildren;
};

/** Edits a text that the agent or another window may change too. A stale save keeps what the user wrote. */
function DocumentEditor<Revision>({ name, news, load, save, children }: EditorProps<Revision>) {
  const [stored, setStored] = useState<Version<Revision>>();
  const [draft, setDraft] = useKept<Version<Revision> | null>(`${name}Draft`, null);
  const [loading, saving] = [useAttempt(), useAttempt()];
  useEffect(() => loading.run(() => load().then(setStored)), [news]);

  const theirs =
    saving.failure?.code === 'conflict' && draft ? (saving.failure.details as Version<Revision>) : undefined;
  const settle = (version: Version<Revision>) => {
    setStored(version);
    setDraft(null);
  };
  const submit = (version: Version<Revision>) => saving.run(() => save(version).then(settle));
  const edit = (text: string) => stored && setDraft({ revision: (draft ?? stored).revision, text });

  return (
    <>
      <h2>{t(`${name}.title`)}</h2>
      <TextArea
        showLabel
        label={t(`${name}.hint`)}
        rows={6}
        value={(draft ?? stored)?.text ?? ''}
        onInput={edit}
      />
      {draft && children}
      <ErrorLine failure={loading.failure ?? saving.failure} />
      {theirs && draft && (
        <>
          <p>{t('document.conflict')}</p>
          <Diff before={theirs.text} after={draft.text} />
        </>
      )}
      <div class="buttons">
        {draft && (
          <Button secondary onClick={() => saving.run(() => load().then(settle))}>
            {t('document.discard')}
          </Button>
        )}
        <Button
          disabled={!draft || saving.busy}
          onClick={() => draft && submit({ ...draft, revision: (theirs ?? draft).revision })}
        >
          {t(theirs ? 'document.overwrite' : `${name}.save`)}
        </Button>
      </div>
    </>
  );
}

function Diff({ before, after }: { before: string; after: string }) {
  const lines = diffLines(before, after, { ignoreNewlineAtEof: true }).flatMap(({ value, added, removed }) =>
    value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => (added ? '+' : removed ? '-' : ' ') + line),
  );
  return <Patch lines={lines} />;
}

export function Memory({ agentId }: { agentId: string }) {
  return (
    <section class="stack">
      <DocumentEditor
        name="memory"
        load={() => call('memory.get', { agentId })}
        save={(version) => call('memory.update', { agentId, ...version })}
      />
    </section>
  );
}

export function Soul({ agentId }: { agentId: string }) {
  const history = usePages('soul.history', { agentId, limit: 5 });
  const [reason, setReason] = useState('');
  const save = async (version: Version<number>) => {
    const saved = await call('soul.update', { agentId, reason, ...version });
    setReason('');
    return saved;
  };

  return (
    <section class="stack">
      <DocumentEditor
        name="soul"
        news={history.items?.[0]?.revision}
        load={() => call('soul.get', { agentId })}
        save={save}
      >
        <TextField label={t('soul.reason')} value={reason} onInput={setReason} />
      </DocumentEditor>
      <ul class="rows" aria-label={t('soul.history')}>
        {history.items?.map((change) => (
          <Change key={change.id} agentId={agentId} change={change} />
        ))}
      </ul>
      <More of={history} />
    </section>
  );
}

function Change({
  agentId,
  change: { revision, before, text, author, reason, createdAt },
}: {
  agentId: string;
  change: SoulChange;
}) {
  const [open, setOpen] = useState(false);
  const attempt = useAttempt();
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          {t('soul.change', { revision, author })} <bdi>{reason}</bdi> <Time at={createdAt} />
        </summary>
        {open && (
          <div class="indented stack">
            <Diff before={before} after={text} />
            <p>
              <LinkButton onClick={() => attempt.run(() => call('soul.undo', { agentId, revision }))}>
                {t('soul.undo')}
              </LinkButton>
            </p>
            <ErrorLine failure={attempt.failure} />
          </div>
        )}
      </details>
    </li>
  );
}
