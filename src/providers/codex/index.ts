import type { Launch, LaunchContext, Provider } from '../provider';
import { asArguments, sortArguments } from './arguments';
import { findConversations, prepareResume } from './conversations';
import { launchJob, summarizeJob } from './job';
import { awaitLastReport, observeRelay, startRelay } from './relay-process';
import { gatherSettings } from './settings';

/** Codex, whose terminal reaches an app server of the run's own through a relay of Muster's. */
export const codex: Provider = {
  id: 'codex',
  command: 'codex',
  requires: { version: '0.177.4', package: '@openai/codex' },
  abilities: { steer: true, approvals: true, jobApprovals: false, cost: false },
  delivery: () => 'bridge',
  prepareResume,
  launch,
  observe: observeRelay,
  awaitLastReport,
  findConversations,
  job: { launch: launchJob, summarize: summarizeJob, runningTotals: ['tokens'] },
};

async function launch(context: LaunchContext): Promise<Launch> {
  const { cwd, resume } = context;
  const profile = sortArguments(context.profile);
  const { args, config } = await gatherSettings(context, profile);

  // The terminal refuses permissions beside `--remote resume`, so then the relay asks for them.
  const isSet = (key: string) => profile.permissions.some((each) => each.trimStart().startsWith(key));
  const onResume = {
    sandbox: isSet('sandbox_mode') ? config.sandbox_mode : undefined,
    approvalPolicy: isSet('approval_policy') ? config.approval_policy : undefined,
    approvalsReviewer: isSet('approvals_reviewer') ? config.approvals_reviewer : undefined,
  };
  const socket = await startRelay(context, { args, onResume });

  return {
    args: [
      ...asArguments([...(resume ? [] : profile.permissions), ...profile.settings]),
      ...profile.others,
      ...['--remote', `unix://${socket}`, '--cd', cwd],
      ...(resume ? ['resume', resume.id] : []),
    ],
    link: { socket },
  };
}
