import type { Agent } from '../../protocol/agents';
import { useAttempt, useWatch } from '../hooks';
import { call, t } from '../host';
import { WorktreeNotices } from '../worktrees/status';
import { LinkButton } from './controls';
import { ErrorLine, Notice } from './notice';

/** What stands in an agent's way, with the way out. `quiet` leaves out the status's detail. */
export function AgentNotices({ agent, quiet }: { agent: Agent; quiet?: boolean }) {
  const { id, statusDetail, worktreeGone, queueHeld, queued } = agent;
  const attempt = useAttempt();

  return (
    <>
      {statusDetail && !quiet && (
        <Notice icon="info" warning>
          {t(`detail.${statusDetail}`)}
        </Notice>
      )}
      {agent.worktree && <WorktreeNotices agentId={id} />}
      {worktreeGone && (
        <Notice icon="warning" warning>
          {t('card.worktreeGone')} <Rebuild agentId={id} attempt={attempt} />
          <LinkButton
            disabled={attempt.busy}
            onClick={() => attempt.run(() => call('agents.isolate', { id }))}
          >
            {t('card.newWorktree')}
          </LinkButton>
        </Notice>
      )}
      {queueHeld && queued > 0 && (
        <Notice icon="debug-pause">
          {t('queue.held', { count: queued })}{' '}
          <LinkButton onClick={() => attempt.run(() => call('agents.update', { id, queueHeld: false }))}>
            {t('queue.release')}
          </LinkButton>
        </Notice>
      )}
      <ErrorLine failure={attempt.failure} />
    </>
  );
}

function Rebuild({ agentId, attempt }: { agentId: string; attempt: ReturnType<typeof useAttempt> }) {
  if (!useWatch('worktrees.canRebuild', { agentId }).result) return null;
  return (
    <>
      <LinkButton
        disabled={attempt.busy}
        onClick={() => attempt.run(() => call('worktrees.rebuild', { agentId }))}
      >
        {t('card.rebuild')}
      </LinkButton>
      {' · '}
    </>
  );
}
