import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, realpath, rm, writeFile } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Page, Paging } from '../protocol/action';
import { type AgentFile, FILE_LIMIT_MB } from '../protocol/belongings';
import { asMusterError, MusterError } from '../protocol/errors';
import { getAgent, getAgentToChange } from '../records/agents';
import { now } from '../records/requests';
import { toPageBySeq } from '../storage/paging';
import type { Reader } from '../storage/transaction';
import { filesFolder } from './home';
import type { Lifecycle } from './host';
import { readAgent } from './roster';

const refuse = (key: 'file.link' | 'file.outside' | 'file.notFile' | 'file.tooLarge', path: string) =>
  new MusterError('invalid', key, { path, limit: FILE_LIMIT_MB }, { field: 'path' });

/** Copies a file into `files/<id>`. The user attaches from anywhere; an agent publishes only what is its own. */
export async function keepFile(
  { store }: Lifecycle,
  agentId: string,
  given: string,
  kind: AgentFile['kind'],
): Promise<AgentFile> {
  const { home } = getAgentToChange(store.read, agentId);
  const { cwd, worktree } = readAgent(store.read, agentId);
  const source = resolve(cwd, given);
  const bytes = await readPlainFile(
    source,
    kind === 'artifact' ? [worktree?.path ?? cwd, home] : undefined,
  ).catch((error) => {
    throw asMusterError(error, 'invalid', 'file.unreadable');
  });

  const id = randomUUID();
  const folder = join(filesFolder(home), id);
  const file = {
    id,
    kind,
    name: basename(source),
    path: join(folder, basename(source)),
    size: bytes.length,
    createdAt: now(),
  };
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(file.path, bytes, { mode: 0o600 });
    await store.write((tx) => tx.insert('files', { ...file, agentId }));
    return file;
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  }
}

async function readPlainFile(path: string, ownFolders: string[] | undefined): Promise<Buffer> {
  if ((await lstat(path)).isSymbolicLink()) throw refuse('file.link', path);

  // Without O_NONBLOCK, opening a pipe would wait for ever.
  const handle = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) throw refuse('file.notFile', path);
    if (stats.size > FILE_LIMIT_MB * 1024 * 1024) throw refuse('file.tooLarge', path);
    if (ownFolders) await requireOwn(handle, path, ownFolders);

    const { buffer, bytesRead } = await handle.read(Buffer.alloc(stats.size), 0, stats.size, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

/** Checked after the file is open, and against the open file, so that swapping a link in gains nothing. */
async function requireOwn(handle: FileHandle, path: string, folders: string[]): Promise<void> {
  const isInside = (rest: string) => !isAbsolute(rest) && rest.split(sep)[0] !== '..';
  const folder = folders.find((each) => isInside(relative(each, path)));
  if (!folder) throw refuse('file.outside', path);

  const direct = join(await realpath(folder), relative(folder, path));
  const isDirect = (await realpath(path)).normalize().toLowerCase() === direct.normalize().toLowerCase();
  const [opened, named] = [await handle.stat(), await lstat(direct)];
  if (!isDirect || opened.nlink > 1 || opened.ino !== named.ino || opened.dev !== named.dev)
    throw refuse('file.link', path);
}

export function listFiles(
  reader: Reader,
  { agentId, limit, cursor }: { agentId: string } & Paging,
): Page<AgentFile> {
  const rows = reader.all<AgentFile & { seq: number }>(
    'SELECT seq, id, kind, name, path, size, createdAt FROM files WHERE agentId = ? AND seq > ? ORDER BY seq LIMIT ?',
    getAgent(reader, agentId).id,
    Number(cursor ?? 0),
    limit + 1,
  );
  return toPageBySeq(rows, limit, ({ seq, ...file }) => file);
}
