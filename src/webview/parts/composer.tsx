import { useRef } from 'preact/hooks';
import type { Agent } from '../../protocol/agents';
import type { AgentFile } from '../../protocol/belongings';
import { useAttempt, useKept } from '../hooks';
import { call, t } from '../host';
import { Button, Icon, IconButton, TextArea } from './controls';
import { ErrorLine } from './notice';

/** The box from which a prompt goes to one agent or to several. Files belong to one agent, so only its page attaches. */
export function Composer({ agents, rows, attachTo }: { agents: Agent[]; rows: number; attachTo?: string }) {
  const [text, setText] = useKept('draft', '');
  const [files, setFiles] = useKept<AgentFile[]>('attachments', []);
  // A retry after a partial failure repeats these ids, and so reaches nobody twice.
  const turnIds = useRef(new Map<string, string>());
  const attempt = useAttempt();
  const blank = text.trim() === '';
  const working = agents.filter(({ status }) => status === 'working');

  function send(steer: boolean): void {
    if (blank || attempt.busy) return;
    const attachments = files.map(({ id }) => id);
    const idFor = (agentId: string) => {
      const key = JSON.stringify([agentId, text, steer, attachments]);
      if (!turnIds.current.has(key)) turnIds.current.set(key, crypto.randomUUID());
      return turnIds.current.get(key);
    };

    setText('');
    attempt.run(async () => {
      try {
        await Promise.all(
          agents.map(({ id }) =>
            call('turns.send', { agentId: id, text, steer, attachments, id: idFor(id) }),
          ),
        );
        turnIds.current.clear();
        setFiles([]);
      } catch (failure) {
        setText(text);
        throw failure;
      }
    });
  }

  const attach = (agentId: string) =>
    attempt.run(async () => setFiles([...files, ...(await call('editor.attachFiles', { agentId }))]));

  return (
    <div class="composer">
      <TextArea
        label={t('composer.label', { count: agents.length, name: agents[0]?.name ?? '' })}
        rows={rows}
        value={text}
        onInput={setText}
        onEnter={() => send(false)}
      />
      {files.map((file) => (
        <p class="line" key={file.id}>
          <Icon name="file" />
          <bdi class="clipped" title={file.name}>
            {file.name}
          </bdi>
          <IconButton
            icon="close"
            label={t('composer.detach')}
            onClick={() => setFiles(files.filter((other) => other !== file))}
          />
        </p>
      ))}
      <ErrorLine failure={attempt.failure} />
      <div class="buttons">
        {attachTo && (
          <span class="grow">
            <IconButton icon="attach" label={t('composer.attach')} onClick={() => attach(attachTo)} />
          </span>
        )}
        {working.some(({ canSteer }) => canSteer) && (
          <Button secondary disabled={blank} title={t('composer.steerHint')} onClick={() => send(true)}>
            {t('composer.steer')}
          </Button>
        )}
        <Button disabled={blank} onClick={() => send(false)}>
          {t(working.length > 0 ? 'composer.queue' : 'composer.send')}
        </Button>
      </div>
    </div>
  );
}
