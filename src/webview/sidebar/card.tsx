import { useEffect, useMemo, useRef } from 'preact/hooks';
import type { Agent } from '../../protocol/agents';
import type { AgentCommand } from '../../protocol/view';
import { folderOf } from '../folder-name';
import { excerptOf, lastPart } from '../format';
import { useAttempt } from '../hooks';
import { call, runOn, t } from '../host';
import { AgentNotices } from '../parts/agent-notices';
import { Icon, IconButton } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { Portrait } from '../parts/portrait';
import { Queue } from '../parts/queue';
import { ReopenButton, ReopenFailure } from '../parts/reopen';
import { Status } from '../parts/status';
import { UsageText } from '../parts/usage';
import { WorktreeFacts } from '../worktrees/status';
import { agentMenu } from './menus';
import type { Modifiers } from './selection';

type Props = { agent: Agent; selected: boolean; showProject: boolean; onSelect(keys: Modifiers): void };

/** Each event brings the whole roster anew, and only one card in it has changed. */
export function Card({ onSelect, ...shown }: Props) {
  const select = useRef(onSelect);
  select.current = onSelect;
  return useMemo(
    () => <CardContent {...shown} onSelect={(keys) => select.current(keys)} />,
    [JSON.stringify(shown)],
  );
}

function CardContent({ agent, selected, showProject, onSelect }: Props) {
  const { id, name, worktree, lastTurn, queued } = agent;
  const attempt = useAttempt();
  const run = (command: AgentCommand) => () => runOn(command, id);
  const place = worktree?.branch ?? folderOf(agent);

  // Selecting opens the composer, which could otherwise cover the card.
  const card = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (selected && card.current?.matches(':focus-within')) card.current.scrollIntoView({ block: 'nearest' });
  }, [selected]);

  // Enter is a click, which goes to the terminal. Space selects, and stays here.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== ' ') return;
    event.preventDefault();
    onSelect({ shiftKey: event.shiftKey, ctrlKey: !event.shiftKey });
  }

  return (
    <li
      class={selected ? 'card selected' : 'card'}
      ref={card}
      data-agent={id}
      data-vscode-context={agentMenu(agent)}
    >
      <Portrait id={id} />
      <div class="card-body">
        <div class="line">
          <button
            type="button"
            class="card-name clipped"
            dir="auto"
            aria-pressed={selected}
            title={name}
            aria-describedby={`status-${id}`}
            onClick={onSelect}
            onKeyDown={onKeyDown}
          >
            {name}
          </button>
          <Status agent={agent} id={`status-${id}`} />
        </div>

        <div class="line muted place">
          <Icon name={worktree ? 'git-branch' : 'folder'} />
          <bdi class="clipped grow" dir="ltr">
            {showProject && worktree ? `${lastPart(agent.project)} · ${place}` : place}
          </bdi>
          <span class="card-actions">
            {lastTurn?.endedAt === null && (
              <IconButton
                icon="debug-stop"
                label={t('card.stop')}
                onClick={() => attempt.run(() => call('turns.stop', { id: lastTurn.id }))}
              />
            )}
            <IconButton icon="comment-discussion" label={t('card.page')} onClick={run('openAgent')} />
            <IconButton icon="ellipsis" label={t('card.more')} onClick={openMenu} />
            <IconButton icon="close" label={t('card.close')} onClick={run('closeAgent')} />
          </span>
        </div>

        <LastTurn agent={agent} />
        <div class="card-extras">
          {worktree && <WorktreeFacts agentId={id} />}
          <AgentNotices agent={agent} quiet={agent.statusDetail === 'approval'} />
          {selected && (
            <p class="facts muted small">
              <bdi>{agent.profile}</bdi>
              <UsageText usage={agent.usage} />
            </p>
          )}
          {selected && <Queue agent={agent} />}
          {queued > 0 && !selected && !agent.queueHeld && (
            <p class="line muted">
              <Icon name="watch" />
              {t('queue.count', { count: queued })}
            </p>
          )}
          {agent.state === 'restorable' && (
            <>
              <ReopenButton id={id} />
              <ReopenFailure id={id} />
            </>
          )}
          <ErrorLine failure={attempt.failure} />
        </div>
      </div>
    </li>
  );
}

function LastTurn({ agent: { lastTurn, unread } }: { agent: Agent }) {
  if (!lastTurn) return null;
  const { state, error, reply, text, source, stopRequested, endedAt } = lastTurn;
  const prompt = text || t(source === 'cli' ? 'turn.byCli' : 'turn.typed');
  const outcome = error ?? (reply && excerptOf(reply));
  const shown = stopRequested && endedAt === null ? t('turn.stopping') : (outcome ?? prompt);
  return (
    <p class={`last-turn two-lines ${state === 'failed' ? 'failed' : unread ? '' : 'muted'}`} dir="auto">
      {shown}
    </p>
  );
}

/** The editor shows a card's menu on a right click, so the button makes one. */
function openMenu({ currentTarget }: MouseEvent): void {
  const { left, bottom } = (currentTarget as HTMLElement).getBoundingClientRect();
  currentTarget?.dispatchEvent(
    new MouseEvent('contextmenu', { bubbles: true, clientX: left, clientY: bottom }),
  );
}
