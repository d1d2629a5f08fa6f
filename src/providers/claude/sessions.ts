import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { identify } from '../../processes/table';
import { MusterError } from '../../protocol/errors';
import type { RunEvent } from '../../protocol/events';
import type { Conversation, ObservedRun } from '../provider';

/** `sessions/<pid>.json`, which each running Claude Code keeps. A killed one leaves it behind. */
const Registration = z.object({
  pid: z.int32().positive(),
  sessionId: z.string(),
  procStart: z.string().optional(),
  status: z.string().optional(),
});

const STARTUP_LOOK_MS = 500;
const DIALOG_AFTER_LOOKS = 3;
const SILENT_AFTER_LOOKS = 20;

const namesIn = (folder: string) => readdir(folder).catch((): string[] => []);

async function readRegistration(config: string, name: string) {
  const path = join(config, 'sessions', name);
  try {
    const registration = Registration.parse(JSON.parse(await readFile(path, 'utf8')));
    return { ...registration, writtenAt: (await stat(path)).mtimeMs };
  } catch {
    return undefined;
  }
}

async function readLiveRegistration(config: string, name: string, sessionId?: string) {
  const registration = await readRegistration(config, name);
  // Outside Linux, each look at a process starts a program.
  if (!registration || (sessionId && registration.sessionId !== sessionId)) return undefined;
  const live = await identify(registration.pid);
  if (!live) return undefined;

  const { procStart, writtenAt } = registration;
  const isItsOwn =
    process.platform === 'linux'
      ? !procStart || live.start.endsWith(`:${procStart}`)
      : Number(live.start) <= writtenAt;
  return isItsOwn ? registration : undefined;
}

export async function prepareResume({ id, transcript }: Conversation, config: string): Promise<void> {
  // Claude Code would itself open a second copy, and both would write to one transcript.
  for (const name of await namesIn(join(config, 'sessions'))) {
    const other = name.endsWith('.json') ? await readLiveRegistration(config, name, id) : undefined;
    if (other) throw new MusterError('launch-failed', 'conversation.elsewhere', { pid: String(other.pid) });
  }

  if ((transcript && existsSync(transcript.original)) || (await findTranscript(config, id))) return;
  if (!transcript || !existsSync(transcript.copy)) {
    throw new MusterError('launch-failed', 'conversation.gone', {}, { offer: 'fresh' });
  }
  await mkdir(dirname(transcript.original), { recursive: true, mode: 0o700 });
  await copyFile(transcript.copy, transcript.original, constants.COPYFILE_EXCL);
}

async function findTranscript(config: string, id: string): Promise<string | undefined> {
  const projects = join(config, 'projects');
  return (await namesIn(projects)).map((project) => join(projects, project, `${id}.jsonl`)).find(existsSync);
}

/** Until the mod reports, only these files tell a start-up dialog from a CLI that will not load mods. */
export async function observeStartup(run: ObservedRun): Promise<void> {
  const config = run.link.config ?? '';
  const unlessBridged = (events: RunEvent[]) => run.report(() => (run.hasBridge() ? [] : events));
  let looksSinceKey = 0;
  let silentLooks = 0;

  while (!run.hasBridge() && silentLooks < SILENT_AFTER_LOOKS) {
    await sleep(STARTUP_LOOK_MS, undefined, { signal: run.signal });
    const registration = await readLiveRegistration(config, `${run.pid}.json`);
    const hasKey = (await namesIn(join(config, 'sessions'))).some((name) => name.startsWith(`${run.pid}.`));

    // It writes a key as it starts, and registers only once its trust dialog has been answered.
    if (registration || !hasKey) silentLooks += 1;
    else looksSinceKey += 1;

    if (!registration && looksSinceKey === DIALOG_AFTER_LOOKS) {
      await unlessBridged([{ type: 'status', status: 'waiting', detail: 'startup' }]);
    }
    if (silentLooks === SILENT_AFTER_LOOKS) {
      const session: RunEvent[] = registration?.status
        ? [{ type: 'session', id: registration.sessionId }]
        : [];
      await unlessBridged([...session, { type: 'status', status: 'unknown', detail: 'noSignal' }]);
    }
  }
}
