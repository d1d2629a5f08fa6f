import type { z } from 'zod';
import type { agentActions, PastConversation } from '../protocol/agents';
import { MusterError } from '../protocol/errors';
import { nameFromPrompt } from '../protocol/naming';
import { findCli } from './cli';
import { createAgent, profilesByUse } from './create';
import type { Lifecycle } from './host';

type AdoptRequest = z.output<(typeof agentActions)['agents.adopt']['input']>;

async function conversationsOf(life: Lifecycle, profile: string, folders: string[]) {
  const { provider, command, inherited } = await findCli(life, profile);
  const found = (await provider.findConversations?.(folders, { env: inherited, command })) ?? [];
  const taken = (id: string) => life.store.read.get('SELECT 1 FROM agents WHERE sessionId = ?', id);
  return found.filter(({ id }) => !taken(id));
}

/** The user's conversations in these folders that no agent has, newest first. */
export async function findAdoptable(life: Lifecycle, folders: string[]): Promise<PastConversation[]> {
  const byId = new Map<string, PastConversation>();
  const profiles = await profilesByUse(life);
  // One CLI that cannot list must not hide the others.
  const lists = await Promise.all(
    profiles.map((name) => conversationsOf(life, name, folders).catch(life.host.log.error)),
  );

  for (const [index, profile] of profiles.entries()) {
    for (const { id, title, cwd, updatedAt } of lists[index] ?? []) {
      if (!byId.has(id)) byId.set(id, { sessionId: id, profile, title, cwd, updatedAt });
    }
  }
  return [...byId.values()].sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
}

/** The agent goes on in the conversation's own folder, where any uncommitted work of it lies. */
export async function adoptConversation(
  life: Lifecycle,
  { profile, sessionId, cwd, name }: AdoptRequest,
): Promise<string> {
  const conversation = (await conversationsOf(life, profile, [cwd])).find(({ id }) => id === sessionId);
  if (!conversation) throw new MusterError('not-found', 'conversation.notFound');

  const request = {
    name: name ?? (nameFromPrompt(conversation.title) || profile),
    cwd: conversation.cwd,
    profile,
    isolate: false,
  };
  return createAgent(life, request, '', conversation);
}
