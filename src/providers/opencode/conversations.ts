// OpenCode keeps every conversation in one database, which only its own commands touch here.
import { once } from 'node:events';
import { mkdtemp, open, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import * as z from 'zod';
import { MusterError } from '../../protocol/errors';
import { realFolder, within } from '../folders';
import type { Conversation, FoundConversation, LaunchContext } from '../provider';

type Cli = Pick<LaunchContext, 'env' | 'command'> & { cwd?: string };

const COMMAND_LIMIT_MS = 60_000;
const SESSION_ID = /^ses\w+$/;

const Place = z.object({ directory: z.string() });
const Listed = Place.extend({ id: z.string(), title: z.string(), updated: z.number() });

// A conversation has a dated placeholder for a title until a model has named it.
const LIST = `
  SELECT id, directory, time_updated AS updated, coalesce((
    SELECT substr(json_extract(data, '$.text'), 1, 200) FROM part
    WHERE session.title GLOB 'New session - *' AND session_id = session.id
      AND json_extract(data, '$.type') = 'text' AND json_extract(data, '$.synthetic') IS NOT 1
    ORDER BY id LIMIT 1), title) AS title
  FROM session
  WHERE parent_id IS NULL AND time_archived IS NULL
    AND EXISTS (SELECT 1 FROM message WHERE session_id = session.id)
  ORDER BY time_updated DESC`;

export async function prepareResume({ id }: Conversation, cli: Cli & { cwd: string }): Promise<void> {
  const [found] = SESSION_ID.test(id)
    ? await query(cli, `SELECT directory FROM session WHERE id = '${id}'`, Place)
    : [];
  if (!found) throw new MusterError('launch-failed', 'conversation.gone', {}, { offer: 'fresh' });
  if ((await realFolder(found.directory)) === (await realFolder(cli.cwd))) return;

  // It would go on working in its old folder, or fail in silence if that is gone. An import moves it here.
  const { info } = JSON.parse(await run(cli, ['export', id]));
  await withScratchFile(async (path) => {
    await writeFile(path, JSON.stringify({ info, messages: [] }));
    await run(cli, ['import', path]);
  });
}

export async function findConversations(folders: string[], cli: Cli): Promise<FoundConversation[]> {
  const isWanted = await within(folders);
  return (await query(cli, LIST, Listed))
    .filter(({ directory }) => isWanted(directory))
    .map(({ id, title, directory, updated }) => ({
      id,
      title,
      cwd: directory,
      updatedAt: new Date(updated).toISOString(),
    }));
}

async function query<Row extends z.ZodType>(cli: Cli, sql: string, row: Row) {
  // A Windows shim cannot pass a line break on.
  const output = await run(cli, ['db', sql.replace(/\s+/g, ' '), '--format', 'json']);
  return z.array(row).parse(JSON.parse(output));
}

/** The output goes to a file, because OpenCode may exit before a pipe has taken all of it. */
function run({ command, env, cwd }: Cli, args: string[]): Promise<string> {
  return withScratchFile(async (path) => {
    const output = await open(path, 'w');
    try {
      const child = spawn(command, [...args, '--pure'], {
        ...{ cwd, env, timeout: COMMAND_LIMIT_MS, windowsHide: true },
        stdio: ['ignore', output.fd, 'pipe'],
      });
      const [[code], errors] = await Promise.all([once(child, 'exit'), child.stderr && text(child.stderr)]);
      if (code === 0) return await readFile(path, 'utf8');
      const reason = stripVTControlCharacters(errors ?? '').trim();
      throw new MusterError('launch-failed', 'opencode.commandFailed', { command: args[0] ?? '', reason });
    } finally {
      await output.close();
    }
  });
}

async function withScratchFile<Result>(use: (path: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'muster-opencode-'));
  return use(join(folder, 'data.json')).finally(() => rm(folder, { recursive: true, force: true }));
}
