import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { JobStep } from '../protocol/jobs';
import { findProvider } from '../providers';
import { jsonLines } from '../providers/json-lines';
import type { JobSummary } from '../providers/provider';
import { readEnds, sizeOf } from '../providers/read-ends';
import type { JobRow } from '../records/jobs';

export type LaunchFiles = Record<'prompt' | 'output' | 'errors' | 'exit', string>;
export type RunnerOrder = { files: LaunchFiles; command: string; args: string[]; cwd: string };
const Exit = z
  .object({ code: z.number().nullable(), signal: z.string().nullable(), failure: z.string() })
  .partial();
export type Exit = z.infer<typeof Exit>;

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

/** A restored backup may not know of every launch, and an earlier one's exit must not pass for the next's. */
export function nextLaunch(job: JobRow): number {
  let launch = job.launches + 1;
  while (existsSync(launchFiles(job, launch).output)) launch += 1;
  return launch;
}

export const outputSize = (job: JobRow) => sizeOf(launchFiles(job, job.launches).output);

/** A power cut can leave the file empty, and then nobody knows how the launch ended. */
export async function readExit(job: JobRow): Promise<Exit | undefined> {
  const [exit] = jsonLines([await readEnds(launchFiles(job, job.launches).exit, 0, HEAD_READ)], Exit);
  return exit;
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
