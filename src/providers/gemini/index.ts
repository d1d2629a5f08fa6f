import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { installBridge } from '../install';
import type { Launch, LaunchContext, ObservedRun, Provider } from '../provider';
import { HANDOVER_VARIABLE, type Handover } from './handover';
import { summarizeJob } from './job';
import { findConversations, prepareResume } from './sessions';
import { NO_SIGNAL } from './words';

const SILENT_AFTER_MS = 20_000;

/** Gemini CLI, with a mod of Muster's inside it for events, prompts, instructions and tools. */
export const gemini: Provider = {
  id: 'gemini',
  command: 'gemini',
  requires: { version: '0.72.0', package: '@google/gemini-cli' },
  abilities: { steer: true, approvals: true, jobApprovals: false, cost: false },
  tiesConversationToFolder: true,
  delivery: () => 'bridge',
  prepareResume: (conversation, { env, cwd }) => prepareResume(conversation, env, cwd),
  launch: (context) => launch(context, 'terminal'),
  observe: reportSilence,
  findConversations: (folders, { env }) => findConversations(folders, env),
  job: { launch: (context) => launch(context, 'job'), summarize: summarizeJob },
};

async function launch(context: LaunchContext, mode: Handover['mode']): Promise<Launch> {
  const { profile, env, instructions, shared, assets, resume } = context;
  const mod = join(await installBridge(shared, join(assets, 'gemini-mod.mjs'), 'mod.mjs'), 'mod.mjs');
  const handover: Handover = {
    mode,
    instructions: instructions.path,
    nodeOptions: env.NODE_OPTIONS,
  };

  return {
    // No --session-id: the CLI restarts itself after its trust dialog, and would find that id taken.
    args: [
      ...profile.args,
      ...(mode === 'job' ? ['--output-format', 'stream-json'] : []),
      ...(resume ? ['--resume', resume.id] : []),
    ],
    env: {
      NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --import=${pathToFileURL(mod).href}`.trim(),
      [HANDOVER_VARIABLE]: JSON.stringify(handover),
    },
  };
}

/** The mod is silent in a build that it does not know, and in the CLI's sandbox, which it does not enter. */
async function reportSilence(run: ObservedRun): Promise<void> {
  await sleep(SILENT_AFTER_MS, undefined, { signal: run.signal });
  await run.report(({ status }) => (status === 'starting' ? [{ type: 'status', ...NO_SIGNAL }] : []));
}
