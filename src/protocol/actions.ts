import { agentActions } from './agents';
import { approvalActions } from './approvals';
import { turnActions } from './turns';

/** Every action of the public API. */
export const actions = { ...agentActions, ...turnActions, ...approvalActions };
export type Actions = typeof actions;
