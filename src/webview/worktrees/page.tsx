import { useState } from 'preact/hooks';
import type { WorktreeEntry } from '../../protocol/worktrees';
import { lastPart } from '../format';
import { useAnswer, useAttempt, useRoute } from '../hooks';
import { call, openAgent, t } from '../host';
import { Button, IconButton, LinkButton } from '../parts/controls';
import { Dialog } from '../parts/dialog';
import { More } from '../parts/more';
import { ErrorLine, Outcome } from '../parts/notice';

const PAGE = 200;
const LARGEST_PAGE = 1000;

/** All of Muster's worktrees and saved removals, in every project. */
export function WorktreesPage() {
  // A page that has noted where it is comes back after a reload.
  useRoute({ kind: 'worktrees', id: 'all' });
  const [round, setRound] = useState(0);
  const [limit, setLimit] = useState(PAGE);
  const [cleared, setCleared] = useState<number>();
  const [discarding, setDiscarding] = useState<WorktreeEntry>();
  const { result, failure } = useAnswer('worktrees.list', { limit }, round);
  const attempt = useAttempt();

  function act(step: () => Promise<unknown>): void {
    setCleared(undefined);
    setDiscarding(undefined);
    attempt.run(() => step().finally(() => setRound((last) => last + 1)));
  }
  const link = (label: string, onClick: () => void, disabled = false) => (
    <LinkButton disabled={disabled || attempt.busy} onClick={onClick}>
      {label}
    </LinkButton>
  );

  function section(kind: WorktreeEntry['kind'], title: string) {
    const entries = result?.items.filter((entry) => entry.kind === kind) ?? [];
    return (
      <section class="stack">
        <h2>{title}</h2>
        {entries.length === 0 && <p class="muted">{t(result ? 'shelf.empty' : 'shelf.loading')}</p>}
        <ul class="rows">
          {entries.map((entry) => (
            <li key={entry.id} class="shelf-row">
              <Summary entry={entry} />
              {kind === 'worktree' &&
                link(
                  t('shelf.remove'),
                  () => act(() => call('worktrees.remove', { id: entry.id })),
                  entry.inUse,
                )}
              {kind === 'removal' &&
                link(t('rewind.button'), () => act(() => call('worktrees.restore', { removalId: entry.id })))}
              {kind === 'removal' && link(t('shelf.discardOpen'), () => setDiscarding(entry))}
            </li>
          ))}
        </ul>
      </section>
    );
  }

  return (
    <main class="page">
      <div class="scroller">
        <div class="column stack loose">
          <header class="stack">
            <div class="line wrap">
              <h1 class="grow">{t('shelf.title')}</h1>
              <IconButton icon="refresh" label={t('shelf.refresh')} onClick={() => act(async () => {})} />
              <Button
                secondary
                disabled={attempt.busy}
                onClick={() => act(async () => setCleared((await call('worktrees.clearSafe', {})).cleared))}
              >
                {t('shelf.clear')}
              </Button>
            </div>
            <p class="muted">{t('shelf.explain')}</p>
            {cleared !== undefined && <Outcome text={t('shelf.cleared', { count: cleared })} />}
            <ErrorLine failure={attempt.failure ?? failure} />
          </header>
          {section('worktree', t('shelf.worktrees'))}
          {section('removal', t('shelf.removals'))}
          <More
            of={{ hasMore: !!result?.next && limit < LARGEST_PAGE, loadMore: () => setLimit(limit + PAGE) }}
          />
        </div>
      </div>
      {discarding && (
        <Dialog
          title={t('shelf.discardTitle', { branch: discarding.branch })}
          onCancel={() => setDiscarding(undefined)}
          actions={
            <Button danger onClick={() => act(() => call('worktrees.discard', { removalId: discarding.id }))}>
              {t('shelf.discard')}
            </Button>
          }
        >
          <p>{t('shelf.discardDetail')}</p>
        </Dialog>
      )}
    </main>
  );
}

function Summary({ entry }: { entry: WorktreeEntry }) {
  const { branch, path, project, agent, agentDeleted, inUse, bytes, standing } = entry;
  return (
    <>
      <div class="grow">
        <p class="path" dir="ltr" title={path}>
          {branch}
        </p>
        <p class="facts muted small">
          <bdi>{lastPart(project)}</bdi>
          {agent && (
            <LinkButton onClick={() => openAgent(agent.id, 'changes')}>
              <bdi>{agent.name}</bdi>
            </LinkButton>
          )}
          {agentDeleted && <span>{t('shelf.deletedAgent')}</span>}
          <span>{t('shelf.size', { megabytes: Math.max(bytes / 1e6, 0.1) })}</span>
          {inUse && <span>{t('shelf.inUse')}</span>}
        </p>
      </div>
      <span class={`pill ${standing}`}>{t(`shelfStanding.${standing}`)}</span>
    </>
  );
}
