import type { Agent } from '../../protocol/agents';
import { useAttempt, useKept } from '../hooks';
import { call, t } from '../host';
import { Button, TextArea } from './controls';
import { ErrorLine } from './notice';

/** The box from which a prompt goes to one agent or to several. */
export function Composer({ agents, rows }: { agents: Agent[]; rows: number }) {
  const [text, setText] = useKept('draft', '');
  const attempt = useAttempt();
  const blank = text.trim() === '';
  const working = agents.some(({ status }) => status === 'working');

  function send(steer: boolean): void {
    if (blank || attempt.busy) return;
    setText('');
    attempt.run(() =>
      Promise.all(agents.map(({ id }) => call('turns.send', { agentId: id, text, steer }))).catch(
        (failure) => {
          setText(text);
          throw failure;
        },
      ),
    );
  }

  return (
    <div class="composer">
      <TextArea
        label={t('composer.label', { count: agents.length, name: agents[0]?.name ?? '' })}
        rows={rows}
        value={text}
        onInput={setText}
        onEnter={() => send(false)}
      />
      <ErrorLine failure={attempt.failure} />
      <div class="buttons">
        {working && (
          <Button secondary disabled={blank} title={t('composer.steerHint')} onClick={() => send(true)}>
            {t('composer.steer')}
          </Button>
        )}
        <Button disabled={blank} onClick={() => send(false)}>
          {t(working ? 'composer.queue' : 'composer.send')}
        </Button>
      </div>
    </div>
  );
}
