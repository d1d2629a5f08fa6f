import { setTimeout as sleep } from 'node:timers/promises';
import type { ObservedRun, Provider } from '../provider';
import { agentConfig, terminalConfig } from './config';
import { findConversations, prepareResume } from './conversations';
import { summarizeJob } from './job';

const SILENT_AFTER_MS = 20_000;

/** OpenCode, with a plugin of Muster's inside its terminal interface for events and prompts. */
export const opencode: Provider = {
  id: 'opencode',
  command: 'opencode',
  requires: { version: '1.19.5', package: 'opencode-ai' },
  abilities: { steer: true, approvals: true, jobApprovals: false, cost: true },
  delivery: () => 'bridge',
  prepareResume,
  findConversations,
  observe: noticeSilence,

  async launch(context) {
    const { profile, resume } = context;
    return {
      args: [...profile.args, ...(resume ? ['--session', resume.id] : [])],
      env: { ...agentConfig(context), ...(await terminalConfig(context)) },
    };
  },

  job: {
    async launch(context) {
      const { profile, cwd, resume } = context;
      // Whatever `--dir` says, a conversation's tools run in the folder that it belongs to.
      if (resume) await prepareResume(resume, context);
      const session = resume ? ['--session', resume.id] : [];
      return {
        args: ['run', ...profile.args, '--format', 'json', '--dir', cwd, ...session],
        env: agentConfig(context),
      };
    },
    summarize: summarizeJob,
  },
};

/** With `--pure` or `--mini`, or with the plugin switched off, nothing ever reports. */
async function noticeSilence(run: ObservedRun): Promise<void> {
  if (run.hasBridge()) return;
  await sleep(SILENT_AFTER_MS, undefined, { signal: run.signal });
  await run.report(() =>
    run.hasBridge() ? [] : [{ type: 'status', status: 'unknown', detail: 'noSignal' }],
  );
}
