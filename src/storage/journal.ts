import { fdatasyncSync, fstatSync, ftruncateSync, readdirSync, readSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { syncDirectory, withFile } from './durable';
import type { Write } from './sqlite';

export type Migration = { version: number; scripts: string[]; backup: string | null };

/** One transaction. On disk it is a line: a checksum, a space and this as JSON. */
export type Entry = { number: number; writes: Write[]; migration?: Migration };

export class DamagedStore extends Error {}

const NEWLINE = 0x0a;
const CHECKSUM_LENGTH = 8;

/** A segment is named for the number of its first transaction. */
export const segmentPath = (directory: string, first: number) =>
  join(directory, `journal-${String(first).padStart(12, '0')}.log`);

export function listSegments(directory: string): number[] {
  return readdirSync(directory)
    .flatMap((name) => /^journal-(\d+)\.log$/.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);
}

export function createSegment(directory: string, first: number): void {
  withFile(segmentPath(directory, first), 'a', () => {});
  syncDirectory(directory);
}

export function removeSegmentsBefore(directory: string, first: number): void {
  for (const segment of listSegments(directory)) {
    if (segment < first) rmSync(segmentPath(directory, segment));
  }
}

const checksum = (json: Uint8Array | string) => crc32(json).toString(16).padStart(CHECKSUM_LENGTH, '0');

function decode(line: Buffer): Entry | undefined {
  const json = line.subarray(CHECKSUM_LENGTH + 1);
  const intact = json.length > 0 && line.toString('latin1', 0, CHECKSUM_LENGTH + 1) === `${checksum(json)} `;
  return intact ? JSON.parse(json.toString()) : undefined;
}

/** Yields each entry after `offset`, with the offset at which it ends. A torn tail is left out. */
export function* readEntries(path: string, offset: number): Generator<[Entry, number]> {
  const bytes = withFile(path, 'r', (fd) => {
    const length = fstatSync(fd).size - offset;
    if (length < 0) throw new DamagedStore(`${path} is shorter than it was`);
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(fd, buffer, 0, length, offset));
  });

  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
    const entry = decode(bytes.subarray(start, end));
    if (!entry) throw new DamagedStore(`${path} fails its checksum at byte ${offset + start}`);
    start = end + 1;
    yield [entry, offset + start];
  }

  // A whole entry with something else for its newline was acknowledged, so it is no torn tail.
  if (decode(bytes.subarray(start, -1))) throw new DamagedStore(`${path} has a damaged last byte`);
}

/** Writes the entry at `offset`, over any torn tail, and returns the new end once it is on disk. */
export function appendEntry(path: string, offset: number, entry: Entry): number {
  const json = JSON.stringify(entry);
  const line = Buffer.from(`${checksum(json)} ${json}\n`);

  return withFile(path, 'r+', (fd) => {
    try {
      if (fstatSync(fd).size > offset) ftruncateSync(fd, offset);
      for (let done = 0; done < line.length; ) {
        done += writeSync(fd, line, done, line.length - done, offset + done);
      }
      fdatasyncSync(fd);
      return offset + line.length;
    } catch (error) {
      // No other window may apply what this one reports as failed.
      ftruncateSync(fd, offset);
      throw error;
    }
  });
}
