import { agentActions } from './agents';
import { approvalActions } from './approvals';
import { belongingActions } from './belongings';
import { dashboardActions } from './dashboards';
import { jobActions } from './jobs';
import { routineActions } from './routines';
import { taskActions } from './tasks';
import { teamActions } from './team';
import { turnActions } from './turns';
import { worktreeActions } from './worktrees';

/** Every action of the public API. */
export const actions = {
  ...agentActions,
  ...turnActions,
  ...approvalActions,
  ...teamActions,
  ...jobActions,
  ...taskActions,
  ...belongingActions,
  ...routineActions,
  ...dashboardActions,
  ...worktreeActions,
};
export type Actions = typeof actions;
