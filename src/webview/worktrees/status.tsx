import type { ComponentChildren } from 'preact';
import { Code } from '../parts/code';
import './worktrees.css';
import type { AgentCommand } from '../../protocol/view';
import type { WorktreeStatus } from '../../protocol/worktrees';
import { useAttempt, useWatch } from '../hooks';
import { call, openAgent, runOn, t } from '../host';
import { LinkButton } from '../parts/controls';
import { ErrorLine, Notice } from '../parts/notice';
import { Sentence, SLOT } from '../parts/sentence';
import { someOf } from './files';

/** A card's lines about its worktree: what has changed, and its ports. */
export function WorktreeFacts({ agentId }: { agentId: string }) {
  const status = useWatch('worktrees.get', { agentId }).result;
  if (!status) return null;
  const { changes, ports } = status;
  const run = (command: AgentCommand) => () => runOn(command, agentId);

  return (
    <>
      {changes.files > 0 && (
        <p class="facts worktree-facts small">
          <span>
            <span class="muted">{t('changes.files', { count: changes.files })}</span>{' '}
            <bdi dir="ltr" class="lines-added">
              {t('changes.added', { count: changes.added })}
            </bdi>{' '}
            <bdi dir="ltr" class="lines-deleted">
              {t('changes.deleted', { count: changes.deleted })}
            </bdi>
          </span>
          <LinkButton onClick={run('reviewAgent')}>{t('card.review')}</LinkButton>
          <LinkButton onClick={run('mergeAgent')}>{t('card.merge')}</LinkButton>
        </p>
      )}
      {ports && (
        <p class="facts worktree-facts small">
          <span class="muted">
            {t('card.ports', { first: String(ports.first), last: String(ports.last) })}
          </span>
          <LinkButton onClick={run('runProject')}>{t('card.run')}</LinkButton>
        </p>
      )}
    </>
  );
}

export function WorktreeNotices({ agentId }: { agentId: string }) {
  const status = useWatch('worktrees.get', { agentId }).result;
  if (!status) return null;
  const { setup, base, baseConflicts, collisions } = status;

  return (
    <>
      <Setup agentId={agentId} setup={setup} />
      {baseConflicts.length > 0 && (
        <Notice icon="git-merge" warning>
          {t('card.baseConflict', { base, files: someOf(baseConflicts) })}
        </Notice>
      )}
      {collisions.length > 1 ? (
        <ManyCollisions agentId={agentId} collisions={collisions} />
      ) : (
        <Collisions collisions={collisions} />
      )}
    </>
  );
}

const Collision = ({ files, children }: { files: string[]; children: ComponentChildren }) => (
  <Notice icon="git-merge" warning>
    <Sentence text={t('card.collision', { name: SLOT, files: someOf(files) })}>{children}</Sentence>
  </Notice>
);

/** A line for each would bury the roster, when the whole team has touched one file. */
function ManyCollisions({ agentId, collisions }: { agentId: string } & Pick<WorktreeStatus, 'collisions'>) {
  return (
    <Collision files={[...new Set(collisions.flatMap(({ files }) => files))]}>
      <LinkButton
        title={collisions.map(({ name }) => name).join('\n')}
        onClick={() => openAgent(agentId, 'changes')}
      >
        {t('card.colliders', { count: collisions.length })}
      </LinkButton>
    </Collision>
  );
}

export function Collisions({ collisions }: Pick<WorktreeStatus, 'collisions'>) {
  return (
    <>
      {collisions.map(({ agentId, name, files }) => (
        <Collision key={agentId} files={files}>
          <strong>
            <bdi>{name}</bdi>
          </strong>
        </Collision>
      ))}
    </>
  );
}

function Setup({
  agentId,
  setup: { state, command, output },
}: { agentId: string } & Pick<WorktreeStatus, 'setup'>) {
  const attempt = useAttempt();
  if (state === 'done') return null;
  const waits = state === 'asking' || state === 'failed';
  const shown =
    state === 'asking' ? command : state === 'failed' ? output : output.split('\n').at(-1) || command;

  return (
    <div class="setup stack tight">
      <Notice icon={waits ? 'warning' : 'tools'} warning={waits}>
        {t(`setup.${state}`)}
      </Notice>
      {shown && <Code class={state === 'asking' ? 'whole' : ''}>{shown}</Code>}
      <p class="facts">
        {waits && (
          <LinkButton onClick={() => attempt.run(() => call('worktrees.setUp', { agentId, command }))}>
            {t(state === 'asking' ? 'setup.allow' : 'setup.retry')}
          </LinkButton>
        )}
        <LinkButton onClick={() => attempt.run(() => call('worktrees.skipSetup', { agentId }))}>
          {t('setup.skip')}
        </LinkButton>
      </p>
      <ErrorLine failure={attempt.failure} />
    </div>
  );
}
