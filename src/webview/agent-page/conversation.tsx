import { useEffect } from 'preact/hooks';
import type { Turn } from '../../protocol/turns';
import { scrollable } from '../focus';
import { useAttempt, usePages, useWatch } from '../hooks';
import { call, t } from '../host';
import { AgentNotices } from '../parts/agent-notices';
import { ApprovalRequest } from '../parts/approval';
import { Composer } from '../parts/composer';
import { Icon, LinkButton } from '../parts/controls';
import { Markdown } from '../parts/markdown';
import { More } from '../parts/more';
import { ErrorLine, Problem } from '../parts/notice';
import { Queue } from '../parts/queue';
import { Time } from '../parts/time';
import { TurnFiles } from '../worktrees/turn-files';
import type { TabProps } from './tab';

export function Conversation({ agent, at, onMove }: TabProps) {
  const { id: agentId, unread } = agent;
  const turns = usePages('turns.list', { agentId, newestFirst: true, limit: 25, cursor: at });
  const approvals =
    useWatch('approvals.list', { agentId }).result?.items.filter(({ jobId }) => jobId === null) ?? [];
  // A queued turn shows in the queue, unless it is what the user searched for, or cannot join the queue yet.
  const shown = turns.items?.filter(
    ({ state, awaitsConsent }, index) => state !== 'queued' || awaitsConsent || (at && index === 0),
  );

  useEffect(() => {
    if (unread && !at && document.hasFocus())
      void call('agents.update', { id: agentId, unread: false }).catch(() => {});
  }, [agentId, unread, at]);

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section class="scroller from-bottom" aria-label={t('tab.conversation')} tabIndex={0}>
        <div class="column stack loose">
          <More of={turns} label={t('conversation.earlier')} />
          {shown?.length === 0 && !turns.hasMore && <p class="muted">{t('conversation.empty')}</p>}
          {shown?.toReversed().map((turn) => (
            <Exchange key={turn.id} turn={turn} />
          ))}
          {at && (
            <p>
              <LinkButton onClick={() => onMove(undefined)}>{t('conversation.latest')}</LinkButton>
            </p>
          )}
          {approvals.map((approval) => (
            <div key={approval.id} class="box stack">
              <strong>{t('conversation.asks', { tool: approval.tool })}</strong>
              <ApprovalRequest approval={approval} />
            </div>
          ))}
        </div>
      </section>
      <div class="column stack page-dock">
        <AgentNotices agent={agent} quiet={approvals.length > 0} />
        <Queue agent={agent} />
        {agent.acceptsPrompts ? (
          <Composer agents={[agent]} rows={2} attachTo={agentId} />
        ) : (
          <p class="muted">{t('composer.terminalOnly')}</p>
        )}
      </div>
    </>
  );
}

function Exchange({ turn }: { turn: Turn }) {
  const {
    id,
    text,
    reply,
    error,
    state,
    source,
    sender,
    attachments,
    stopRequested,
    awaitsConsent,
    createdAt,
  } = turn;
  const attempt = useAttempt();
  const open = state === 'running' || state === 'steering';

  return (
    <article class="exchange stack tight">
      <div class="prompt box">
        <p class="facts muted small">
          <strong>{t(`source.${source}`, { name: sender?.name ?? '' })}</strong>
          <Time at={createdAt} />
        </p>
        {text && (
          <p class="wraps prompt-text" dir="auto" ref={scrollable}>
            {text}
          </p>
        )}
        {attachments.map(({ name, path }) => (
          <p class="line" key={path}>
            <Icon name="file" />
            <LinkButton onClick={() => call('editor.openPath', { path })}>
              <bdi>{name}</bdi>
            </LinkButton>
          </p>
        ))}
      </div>
      {reply && <Markdown text={reply} />}
      {state === 'failed' && (
        <div class="outcome">
          <Problem>{t('turnState.failed', { reason: error ?? '' })}</Problem>
        </div>
      )}
      {state !== 'completed' && state !== 'failed' && (
        <p class="muted outcome">
          {open && stopRequested
            ? t('turn.stopping')
            : t(awaitsConsent ? 'turnState.consent' : `turnState.${state}`)}{' '}
          <bdi>{error}</bdi>{' '}
          {open && (
            <LinkButton onClick={() => attempt.run(() => call('turns.stop', { id }))}>
              {t('button.stop')}
            </LinkButton>
          )}
        </p>
      )}
      <TurnFiles turn={turn} />
      <ErrorLine failure={attempt.failure} />
    </article>
  );
}
