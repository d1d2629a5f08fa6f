import * as z from 'zod';
import { MusterError } from '../protocol/errors';
import { teamActions } from '../protocol/team';
import { Prompt } from '../protocol/turns';
import { type AgentRow, getAgent } from '../records/agents';
import { getTurn } from '../records/turns';
import type { Reader } from '../storage/transaction';
import { agentTool } from './tool';

const Colleague = z.string().describe('Their id or name, from list_colleagues');
const AWAITS_CONSENT = 'It will be delivered once the user allows you to reach this colleague.';

/** An agent can reach only its own project, so nobody else is even found. */
function findColleague(read: Reader, agentId: string, to: string): AgentRow {
  const found = read.all<AgentRow>(
    `SELECT * FROM agents WHERE project = ?1
     AND id IN (SELECT ?2 UNION SELECT id FROM agents WHERE name = ?2 COLLATE NOCASE AND id <> ?3)
     ORDER BY state = 'archived' LIMIT 2`,
    getAgent(read, agentId).project,
    to,
    agentId,
  );
  const [first, second] = found;
  if (!first) throw new MusterError('not-found', 'team.noColleague', { name: to });
  if (second && (second.state === 'archived') === (first.state === 'archived')) {
    throw new MusterError('invalid', 'team.ambiguous', { name: to });
  }
  return first;
}

export const teamTools = [
  agentTool(
    'list_colleagues',
    'Lists the other agents in your project: id, name, status and branch.',
    {},
    async (_, { call, read, agentId }) => {
      const { project } = getAgent(read, agentId);
      const colleagues = (await call('agents.roster', {}))
        .filter((agent) => agent.project === project && agent.id !== agentId)
        .map(({ id, name, profile, status, worktree }) => ({
          id,
          name,
          profile,
          status,
          branch: worktree?.branch,
        }));
      return { colleagues };
    },
  ),

  agentTool(
    'send_message',
    'Tells a colleague something. They get it when they are free, and need not answer. To have work done and get the result, use delegate. Do not send thanks or acknowledgements.',
    { to: Colleague, text: Prompt },
    async ({ to, text }, { call, read, agentId }) => {
      const { id, awaitsConsent } = await call('messages.send', {
        from: agentId,
        to: findColleague(read, agentId, to).id,
        text,
      });
      return { id, note: awaitsConsent ? AWAITS_CONSENT : 'Sent.' };
    },
  ),

  agentTool(
    'read_inbox',
    'Returns the messages, answers and job outcomes that wait for you. You need not poll: unread ones arrive by themselves after your turn ends.',
    {},
    async (_, { call, agentId }) => {
      const { messages, more } = await call('messages.read', { agentId });
      return {
        messages: messages.map(({ source, sender, text }) => ({ kind: source, from: sender, text })),
        more,
      };
    },
  ),

  agentTool(
    'delegate',
    'Hands work to a colleague, who does it in their own folder and sees nothing of your conversation, so say all that they need. Returns at once. End your turn: their answer arrives as a new message.',
    { to: Colleague, text: Prompt },
    async ({ to, text }, { call, read, agentId }) => {
      const { id, turnId } = await call('delegations.create', {
        from: agentId,
        to: findColleague(read, agentId, to).id,
        text,
      });
      return {
        id,
        note: getTurn(read, turnId).consentId ? AWAITS_CONSENT : 'Their answer will arrive as a message.',
      };
    },
  ),

  agentTool(
    'notify_user',
    'Shows the user a short notification. Use it for what they should know while you go on; they already hear when you finish or wait.',
    { text: teamActions['notifications.create'].input.shape.text },
    ({ text }, { call, agentId }) => call('notifications.create', { agentId, text }),
  ),
];
