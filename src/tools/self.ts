import * as z from 'zod';
import { filledText } from '../protocol/action';
import { Soul } from '../protocol/agents';
import { belongingActions, FILE_LIMIT_MB } from '../protocol/belongings';
import { agentTool } from './tool';

export const selfTools = [
  agentTool(
    'read_soul',
    'Returns your standing instructions, and their revision.',
    {},
    (_, { call, agentId }) => call('soul.get', { agentId }),
  ),

  agentTool(
    'update_soul',
    'Replaces your standing instructions, from your next start. Use it only for a lasting change in how you work. The user sees the change and can undo it.',
    { text: Soul, revision: z.int().describe('From read_soul'), reason: filledText(500) },
    async (input, { call, agentId }) => ({
      revision: (await call('soul.update', { agentId, ...input })).revision,
    }),
  ),

  agentTool(
    'remember',
    'Adds a short note to your memory, which you are given at every start.',
    { note: filledText(4000) },
    async ({ note }, { call, agentId }) => {
      const { text, revision } = await call('memory.get', { agentId });
      await call('memory.update', {
        agentId,
        revision,
        text: `${text.trimEnd()}\n\n${note.trim()}\n`.trimStart(),
      });
    },
  ),

  agentTool(
    'publish_file',
    `Keeps a copy of a file from your own folder, such as a report, on your page for the user. ${FILE_LIMIT_MB} MB at most.`,
    { path: belongingActions['files.publish'].input.shape.path },
    ({ path }, { call, agentId }) => call('files.publish', { agentId, path }),
  ),
];
