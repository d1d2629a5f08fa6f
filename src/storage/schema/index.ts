import { agentsSchema } from './agents';
import { belongingsSchema } from './belongings';
import { jobsSchema } from './jobs';
import { tombstonesSchema } from './owned';
import { tasksSchema } from './tasks';
import { teamSchema } from './team';
import { turnsSchema } from './turns';

const first = [
  tombstonesSchema,
  agentsSchema,
  turnsSchema,
  teamSchema,
  jobsSchema,
  belongingsSchema,
  tasksSchema,
];

/** One script for each schema version. A released script never changes: add another. */
export const migrations = [first.join('')];
