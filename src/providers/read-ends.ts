import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';

/** A transcript's first prompt is near its start, and its last change at its end. This much of each is read. */
export const TRANSCRIPT_END = 32 * 1024 * 1024;

export const sizeOf = async (path: string) => (await stat(path).catch(() => undefined))?.size ?? 0;

/** A file that a CLI writes can grow without bound, so the middle of a long one is left out. */
export async function readEnds(path: string, headBytes: number, tailBytes: number): Promise<string> {
  const size = await sizeOf(path);
  if (size === 0) return '';
  if (size <= headBytes + tailBytes) return readFile(path, 'utf8');
  const head = headBytes > 0 ? await text(createReadStream(path, { end: headBytes })) : '';
  return `${head}\n…\n${await text(createReadStream(path, { start: size - tailBytes }))}`.trim();
}
