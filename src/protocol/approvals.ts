import * as z from 'zod';
import { action, Id, pageOf, paging } from './action';

export const Approval = z.object({
  id: z.string(),
  agentId: z.string().nullable(),
  /** Set if it is a job that asks. */
  jobId: z.string().nullable(),
  tool: z.string(),
  /** The exact command or edit. */
  detail: z.string(),
  /** False where the CLI takes the answer only in its terminal. */
  answerable: z.boolean(),
  allow: z.boolean().nullable(),
  createdAt: z.iso.datetime(),
});
export type Approval = z.infer<typeof Approval>;

export const approvalActions = {
  'approvals.list': action({ agentId: Id.optional(), ...paging }, pageOf(Approval)),
  'approvals.answer': action({ id: Id, allow: z.boolean() }, Approval),
};
