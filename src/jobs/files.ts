import { createReadStream, existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import type { JobStep } from '../protocol/jobs';
import { findProvider } from '../providers';
import type { JobSummary } from '../providers/provider';
import type { JobRow } from '../records/jobs';

export type LaunchFiles = Record<'prompt' | 'output' | 'errors' | 'exit', string>;
export type RunnerOrder = { files: LaunchFiles; command: string; args: string[]; cwd: string };
export type Exit = { code?: number | null; signal?: string | null; failure?: string };

/** Of a longer output, this much is read from the end, and its first lines for the conversation's id. */
const OUTPUT_READ = 8 * 1024 * 1024;
const HEAD_READ = 64 * 1024;
const ERRORS_READ = 4000;

export function launchFiles({ folder }: JobRow, launch: number): LaunchFiles {
  const path = (name: string) => join(folder, `${launch}-${name}`);
  return {
    prompt: path('prompt.txt'),
    output: path('output.log'),
    errors: path('errors.log'),
    exit: path('exit.json'),
  };
}

const sizeOf = async (path: string) => (await stat(path).catch(() => undefined))?.size ?? 0;

export const outputSize = (job: JobRow) => sizeOf(launchFiles(job, job.launches).output);

async function readEnds(path: string, headBytes: number, tailBytes: number): Promise<string> {
  const size = await sizeOf(path);
  if (size === 0) return '';
  if (size <= headBytes + tailBytes) return readFile(path, 'utf8');

  const head = headBytes > 0 ? await text(createReadStream(path, { end: headBytes })) : '';
  return `${head}\n…\n${await text(createReadStream(path, { start: size - tailBytes }))}`.trim();
}

export async function readExit(job: JobRow): Promise<Exit | undefined> {
  const { exit } = launchFiles(job, job.launches);
  return existsSync(exit) ? JSON.parse(await readFile(exit, 'utf8')) : undefined;
}

/** With `unfinished`, a last line that is still being written is left out. */
export async function readLaunch(
  job: JobRow,
  launch: number,
  { unfinished = false } = {},
): Promise<JobSummary & { stderr: string }> {
  const files = launchFiles(job, launch);
  const output = await readEnds(files.output, HEAD_READ, OUTPUT_READ);
  const lines = output.split(/\r?\n/).slice(0, unfinished ? -1 : undefined);
  const summary = findProvider(job.provider)?.job.summarize(lines.filter(Boolean)) ?? {
    steps: [],
  };
  return {
    ...summary,
    stderr: stripVTControlCharacters(await readEnds(files.errors, 0, ERRORS_READ)).trim(),
  };
}

/** What the job was told, said and did so far, over all its launches. */
export async function readLog(job: JobRow): Promise<JobStep[]> {
  const log: JobStep[][] = [];
  for (let launch = 1; launch <= job.launches; launch += 1) {
    const { steps, stderr } = await readLaunch(job, launch);
    const input = await readFile(launchFiles(job, launch).prompt, 'utf8').catch(() => '');
    log.push([{ kind: 'input', text: input }], steps, stderr ? [{ kind: 'error', text: stderr }] : []);
  }
  return log.flat();
}
