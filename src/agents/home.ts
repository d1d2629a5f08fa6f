import { randomUUID } from 'node:crypto';
import { constants, existsSync, readFileSync, statSync } from 'node:fs';
import { copyFile, mkdir, rename, stat, writeFile } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { FILE_LIMIT_MB } from '../protocol/belongings';
import { MusterError } from '../protocol/errors';
import type { Conversation } from '../providers/provider';
import type { AgentRow } from '../records/agents';

const MEMORY_SHOWN = 50_000;
const TRANSCRIPT = /\.jsonl$|^session-.*\.json$/;

export const soulPath = (home: string) => join(home, 'soul.md');
export const memoryPath = (home: string) => join(home, 'memory.md');

export const workspaceFolder = (home: string) => join(home, '..', '..', 'workspaces', basename(home));
export const filesFolder = (home: string) => join(home, '..', '..', 'files', basename(home));

/** Editors add byte-order marks and change line ends, which changes nothing of the text. */
export function readText(path: string): string {
  if (statSync(path).size > FILE_LIMIT_MB * 1024 * 1024)
    throw new MusterError('invalid', 'file.tooLarge', { path, limit: FILE_LIMIT_MB });
  return new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
}

export const readMemory = (home: string) => (existsSync(memoryPath(home)) ? readText(memoryPath(home)) : '');

/** Writes what the CLI is told at each start: who it is, its soul and its memory. */
export async function writeInstructions(
  { name, home }: AgentRow,
  soul: string,
): Promise<{ text: string; path: string }> {
  await writeFile(memoryPath(home), '', { flag: 'a' });
  const memory = readMemory(home).trim();

  const text = [
    `You are ${JSON.stringify(name)}, one of a team of agents that the user runs with Muster.`,
    ...(soul.trim() ? ['# Your standing instructions', soul.trim()] : []),
    '# Your memory',
    `Your memory is the file ${memoryPath(home)}. It outlasts this conversation. To keep what you will need later, edit it, or use the remember tool.`,
    ...(memory ? ['When you started, it held:', memory.slice(0, MEMORY_SHOWN)] : []),
    ...(memory.length > MEMORY_SHOWN ? ['The rest is in the file.'] : []),
  ].join('\n\n');

  const path = join(home, 'instructions.md');
  await writeFile(path, `${text}\n`);
  return { text, path };
}

export function conversationOf({ home, transcript }: AgentRow, id: string): Conversation {
  // The agent can report any path, and Muster would copy that file, and later put it back.
  if (!transcript || !TRANSCRIPT.test(basename(transcript))) return { id, transcript: undefined };
  const copy = join(home, 'transcripts', encodeURIComponent(id) + extname(transcript));
  return { id, transcript: { original: transcript, copy } };
}

/** CLIs clean old transcripts away, so the agent keeps its own copy. */
export async function keepTranscript(agent: AgentRow): Promise<void> {
  const files = agent.sessionId ? conversationOf(agent, agent.sessionId).transcript : undefined;
  if (!files || !existsSync(files.original) || (await stat(files.original)).size === 0) return;

  await mkdir(join(agent.home, 'transcripts'), { recursive: true, mode: 0o700 });
  const draft = `${files.copy}.${randomUUID()}`;
  await copyFile(files.original, draft, constants.COPYFILE_FICLONE);
  await rename(draft, files.copy);
}
