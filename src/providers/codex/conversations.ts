import { execFile } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { userHome } from '../../processes/environment';
import { MusterError } from '../../protocol/errors';
import { within } from '../folders';
import type { Conversation, FoundConversation, LaunchContext } from '../provider';
import type { Thread } from './protocol';
import { queryServer } from './query';

type Context = Pick<LaunchContext, 'env' | 'command'>;
type Page = { data: Thread[]; nextCursor: string | null };

export async function prepareResume({ id, transcript }: Conversation, { env }: Context): Promise<void> {
  const home = env.CODEX_HOME || join(userHome(env), '.codex');

  const pid = await holderOf(join(home, 'thread-writer-locks', `${id}.lock`)).catch(() => undefined);
  if (pid) throw new MusterError('launch-failed', 'conversation.elsewhere', { pid });

  if ((transcript && existsSync(transcript.original)) || (await hasRollout(home, id))) return;
  if (!transcript || !existsSync(transcript.copy)) {
    throw new MusterError('launch-failed', 'conversation.gone', {}, { offer: 'fresh' });
  }
  await mkdir(dirname(transcript.original), { recursive: true, mode: 0o700 });
  await copyFile(transcript.copy, transcript.original, constants.COPYFILE_EXCL);
}

/** The process that holds this `flock`. The file alone says nothing, as it outlives a killed Codex. */
async function holderOf(lock: string): Promise<string | undefined> {
  const { ino } = await stat(lock, { bigint: true });
  if (process.platform !== 'linux')
    return (await promisify(execFile)('lsof', ['-t', lock])).stdout.split('\n')[0];

  const held = new RegExp(`FLOCK +ADVISORY +WRITE +(\\d+) \\w+:\\w+:${ino} `);
  return held.exec(await readFile('/proc/locks', 'utf8'))?.[1];
}

/** Codex may have compressed or archived the file since Muster last heard of it. */
async function hasRollout(home: string, id: string): Promise<boolean> {
  for (const folder of ['sessions', 'archived_sessions']) {
    const paths = await readdir(join(home, folder), { recursive: true }).catch(() => []);
    if (paths.some((path) => basename(path).includes(id))) return true;
  }
  return false;
}

export async function findConversations(
  folders: string[],
  { command, env }: Context,
): Promise<FoundConversation[]> {
  const isWanted = await within(folders);

  return queryServer({ command, env, args: [] }, async (request) => {
    const threads: Thread[] = [];
    let cursor: string | null = null;
    do {
      const page: Page = await request('thread/list', { cursor, limit: 100, sortKey: 'updated_at' });
      threads.push(...page.data.filter(({ cwd }) => isWanted(cwd)));
      cursor = page.nextCursor;
    } while (cursor);

    return threads.map(({ id, name, preview, cwd, updatedAt, path }) => ({
      id,
      title: name || preview,
      cwd,
      updatedAt: new Date(updatedAt * 1000).toISOString(),
      transcript: path ?? undefined,
    }));
  });
}
