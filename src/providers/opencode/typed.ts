import type { OpenCode } from './mod-api';
import type { Sessions } from './sessions';

/**
 * Announces the prompts that Muster did not send, as the model takes them up. A prompt that OpenCode
 * wrote itself, such as a background task's result, has no text.
 */
export function followTyped(
  api: OpenCode,
  sessions: Sessions,
  onPrompt: (sessionID: string, text: string) => void,
) {
  const waiting = new Map<string, { sessionID: string; texts?: string[] }>();

  api.event.on('message.updated', ({ properties: { info } }) => {
    const session = sessions.get(info.sessionID);
    // A fork announces the messages that it copies, which are older than itself.
    if (info.role !== 'user' || !session || session.parentID || info.time.created < session.time.created)
      return;
    // Old messages are updated too, but only a new one is followed by its parts.
    if (!waiting.has(info.id)) waiting.set(info.id, { sessionID: info.sessionID });
  });

  api.event.on('message.part.updated', ({ properties: { part } }) => {
    const message = waiting.get(part.messageID);
    if (!message || part.type !== 'text') return;
    if (part.metadata?.musterTurn) waiting.delete(part.messageID);
    else message.texts = [...(message.texts ?? []), ...(part.synthetic ? [] : [part.text])];
  });

  // Each step of the model's begins with `busy`. A `!` command leaves a message, but takes no step.
  api.event.on('session.status', ({ properties: { sessionID, status } }) => {
    for (const [id, message] of waiting) {
      if (message.sessionID !== sessionID || status.type === 'retry') continue;
      if (status.type === 'busy' && !message.texts) continue;
      waiting.delete(id);
      if (status.type === 'busy') onPrompt(sessionID, message.texts?.join('\n') ?? '');
    }
  });
}
