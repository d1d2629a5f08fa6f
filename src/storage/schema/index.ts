import { agentsSchema } from './agents';
import { belongingsSchema } from './belongings';
import { dashboardsSchema } from './dashboards';
import { jobsSchema } from './jobs';
import { tombstonesSchema } from './owned';
import { routinesSchema } from './routines';
import { tasksSchema } from './tasks';
import { teamSchema } from './team';
import { turnsSchema } from './turns';
import { worktreesSchema } from './worktrees';

const first = [
  tombstonesSchema,
  agentsSchema,
  turnsSchema,
  teamSchema,
  jobsSchema,
  belongingsSchema,
  tasksSchema,
  routinesSchema,
  dashboardsSchema,
  worktreesSchema,
];

/** One script for each schema version. A released script never changes: add another. */
export const migrations = [first.join('')];
