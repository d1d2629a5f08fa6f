import * as z from 'zod';
import { Id, text } from '../protocol/action';
import { MEMORY_LIMIT } from '../protocol/belongings';
import { AutomationPrompt, Schedule } from '../protocol/routines';
import { agentTool } from './tool';

export const routineTools = [
  agentTool(
    'propose_automation',
    'Proposes a prompt that is sent to you once, at an interval or by cron. It starts only when the user accepts it.',
    { prompt: AutomationPrompt, schedule: Schedule },
    (input, { call, agentId }) => call('automations.create', { agentId, ...input }),
  ),

  agentTool(
    'list_routines',
    'Lists your automations, and how often the user has you reflect.',
    {},
    async (_, { call, agentId }) => ({
      automations: (await call('automations.list', { agentId, limit: 1000 })).items,
      reflection: await call('reflections.getPlan', { agentId }),
    }),
  ),

  agentTool('cancel_automation', 'Deletes an automation that you proposed.', { id: Id }, (input, { call }) =>
    call('automations.delete', input),
  ),

  agentTool(
    'read_memory',
    'Returns your memory as it is now, and its revision.',
    {},
    (_, { call, agentId }) => call('memory.get', { agentId }),
  ),

  agentTool(
    'rewrite_memory',
    'Replaces your whole memory, as when you reflect. To add one note, use remember.',
    { text: text(MEMORY_LIMIT), revision: z.string().describe('From read_memory') },
    async (input, { call, agentId }) => ({
      revision: (await call('memory.update', { agentId, ...input })).revision,
    }),
  ),
];
