import * as z from 'zod';
import { action, filledText, Id, NewId, pageOf, paging } from './action';
import { problem } from './problems';

const YEAR_SECONDS = 366 * 86_400;

export const Schedule = z.union(
  [
    z.strictObject({ at: z.iso.datetime({ offset: true, local: true }) }),
    z.strictObject({ everySeconds: z.int().min(1).max(YEAR_SECONDS) }),
    z.strictObject({ cron: filledText(200), timezone: filledText(100).optional() }),
  ],
  problem('problem.schedule'),
);
export type Schedule = z.infer<typeof Schedule>;

export const AutomationPrompt = filledText(16_000);

export const Automation = z.object({
  id: z.string(),
  agentId: z.string(),
  prompt: z.string(),
  schedule: Schedule,
  state: z.enum(['proposed', 'active', 'paused', 'done']),
  author: z.enum(['user', 'agent']),
  /** The first is in the past while it waits for its agent. */
  nextTimes: z.array(z.iso.datetime()),
  lastFiredAt: z.iso.datetime().nullable(),
  createdAt: z.iso.datetime(),
});
export type Automation = z.infer<typeof Automation>;

export const Cadence = z.enum(['off', 'hourly', 'sixHourly', 'daily']);
export type Cadence = z.infer<typeof Cadence>;

const ReflectionPlan = z.object({ cadence: Cadence, notBefore: z.iso.datetime().nullable() });
export type ReflectionPlan = z.infer<typeof ReflectionPlan>;

export const Reflection = z.object({
  /** Also the id of its turn. */
  id: z.string(),
  state: z.enum(['running', 'done', 'undone']),
  /** A unified diff, if the memory changed. */
  memoryPatch: z.string().nullable(),
  soulChanged: z.boolean(),
  createdAt: z.iso.datetime(),
});
export type Reflection = z.infer<typeof Reflection>;

export const routineActions = {
  'automations.create': action(
    { agentId: Id, prompt: AutomationPrompt, schedule: Schedule, id: NewId.optional() },
    Automation,
  ),
  'automations.list': action({ agentId: Id, ...paging }, pageOf(Automation)),
  'automations.preview': action({ schedule: Schedule }, z.object({ nextTimes: z.array(z.iso.datetime()) })),
  'automations.update': action(
    {
      id: Id,
      prompt: AutomationPrompt.optional(),
      schedule: Schedule.optional(),
      paused: z.boolean().optional(),
    },
    Automation,
  ),
  'automations.accept': action({ id: Id }, Automation),
  'automations.delete': action({ id: Id }, z.void()),
  'reflections.getPlan': action({ agentId: Id }, ReflectionPlan),
  'reflections.setPlan': action({ agentId: Id, cadence: Cadence }, ReflectionPlan),
  'reflections.list': action({ agentId: Id, ...paging }, pageOf(Reflection)),
  'reflections.undo': action({ id: Id }, z.void()),
};
