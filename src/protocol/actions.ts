import { agentActions } from './agents';
import { approvalActions } from './approvals';
import { belongingActions } from './belongings';
import { jobActions } from './jobs';
import { taskActions } from './tasks';
import { teamActions } from './team';
import { turnActions } from './turns';

/** Every action of the public API. */
export const actions = {
  ...agentActions,
  ...turnActions,
  ...approvalActions,
  ...teamActions,
  ...jobActions,
  ...taskActions,
  ...belongingActions,
};
export type Actions = typeof actions;
