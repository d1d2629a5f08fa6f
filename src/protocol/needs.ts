// Apart from the schemas, so that the sidebar does not load zod for it.
import type { Need } from './team';

export const jobOf = (need: Need) =>
  need.kind === 'job' ? need.id : need.kind === 'approval' ? need.approval.jobId : null;
