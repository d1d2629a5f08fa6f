import { useState } from 'preact/hooks';
import type { Agent } from '../../protocol/agents';
import type { Blocker, DeletionPlan } from '../../protocol/belongings';
import type { MessageKey } from '../../protocol/errors';
import { useAttempt, useWatch } from '../hooks';
import { call, openAgent, runOn, start, t } from '../host';
import { Button, LinkButton } from './controls';
import { Dialog } from './dialog';
import { KeptPaths } from './kept-paths';
import { ErrorLine } from './notice';
import { Sentence, SLOT } from './sentence';

type Props = { agent: Pick<Agent, 'id' | 'name'>; onClose(): void };

/** The one confirmation for deleting an agent. It shows the plan, live, that the deletion makes again. */
export function DeleteDialog({ agent: { id, name: currentName }, onClose }: Props) {
  // What is confirmed is the name that the user has seen, even if another window renames the agent.
  const [name, setName] = useState(currentName);
  const { result: plan, failure: unplanned } = useWatch('agents.previewDelete', { id });
  const attempt = useAttempt();
  const blockers = plan?.blockers ?? [];

  async function remove(): Promise<void> {
    await call('agents.delete', { id, name }).catch(async (failure) => {
      if (failure.code === 'conflict') setName((await call('agents.get', { id })).name);
      throw failure;
    });
    onClose();
    const steps = [
      () => call('editor.run', { command: 'showRoster' }),
      () => call('editor.closePage', { page: { kind: 'agent', id } }),
    ];
    // Closing a page takes the focus, but a page can do nothing once it has closed itself.
    for (const step of start.screen.kind === 'sidebar' ? steps.reverse() : steps) await step();
  }

  const footer = (
    <>
      <ErrorLine failure={attempt.busy ? undefined : (attempt.failure ?? unplanned)} />
      {blockers.length > 0 && <Blockers agentId={id} blockers={blockers} onFollow={onClose} />}
    </>
  );
  const confirm = (
    <Button danger disabled={attempt.busy || !plan} onClick={() => attempt.run(remove)}>
      {t(attempt.busy ? 'delete.busy' : attempt.failure ? 'delete.retry' : 'delete.button')}
    </Button>
  );

  return (
    <Dialog
      title={t('delete.title', { name })}
      actions={confirm}
      footer={footer}
      busy={attempt.busy}
      onCancel={onClose}
    >
      <p>
        <strong>{t('delete.noUndo')}</strong> {t('delete.notErasure')}
      </p>
      {plan && <Plan plan={plan} />}
    </Dialog>
  );
}

function Plan({ plan: { removes, retains } }: { plan: DeletionPlan }) {
  return (
    <>
      <section>
        <h3>{t('delete.removed')}</h3>
        <ul class="bullets">
          <li>{t('delete.itself')}</li>
          {Object.entries(removes)
            .filter(([, count]) => count > 0)
            .map(([table, count]) => (
              <li key={table}>{t(`removes.${table}` as MessageKey, { count })}</li>
            ))}
        </ul>
      </section>
      <section>
        <h3>{t('delete.kept')}</h3>
        <ul class="bullets">
          <li>{t('delete.keptElsewhere')}</li>
          <KeptPaths paths={retains} />
        </ul>
      </section>
    </>
  );
}

function Blockers({
  agentId,
  blockers,
  onFollow,
}: {
  agentId: string;
  blockers: Blocker[];
  onFollow(): void;
}) {
  function follow({ kind, id }: Blocker): void {
    onFollow();
    if (kind === 'process') void runOn('showTerminal', agentId);
    else if (kind === 'turn') openAgent(agentId, 'conversation');
    else openAgent(agentId, 'work', id);
  }

  return (
    <section class="blockers">
      <h3>{t('delete.blockers')}</h3>
      <ul class="bullets">
        {blockers.map((blocker) => (
          <li key={blocker.id}>
            <Sentence text={t(`remedy.${blocker.kind}`, { blocker: SLOT })}>
              <LinkButton onClick={() => follow(blocker)}>
                {t(`blocker.${blocker.kind}`, { label: blocker.label || '…' })}
              </LinkButton>
            </Sentence>
          </li>
        ))}
      </ul>
    </section>
  );
}
