import { agentsSchema } from './agents';
import { turnsSchema } from './turns';

/** One script for each schema version. A released script never changes: add another. */
export const migrations = [[agentsSchema, turnsSchema].join('')];
