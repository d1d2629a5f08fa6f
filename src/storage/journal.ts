import { fdatasyncSync, fstatSync, ftruncateSync, readdirSync, readSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { MusterError } from '../protocol/errors';
import { discard, syncDirectory, withFile } from './durable';
import { DamagedStore } from './failure';
import type { Write } from './sqlite';

export type Migration = { version: number; scripts: string[]; backup: string | null };

/** One transaction. On disk it is a line: a checksum, a space and this as JSON. */
export type Entry = { heavy?: true; number: number; writes: Write[]; migration?: Migration };

/** A line that is not decoded until it is needed, as a heavy one is left to a worker. */
export type Line = { heavy: boolean; end: number; entry(): Entry };

const MOST_MEGABYTES = 128;
export const MOST_BYTES = MOST_MEGABYTES * 1024 * 1024;
export const tooLarge = () => new MusterError('invalid', 'store.tooLarge', { limit: MOST_MEGABYTES });

const HEAVY = '{"heavy":true,';
const NEWLINE = 0x0a;
const CHECKSUM_LENGTH = 8;

/** A segment is named for the number of its first transaction. */
export const segmentPath = (directory: string, first: number) =>
  join(directory, `journal-${String(first).padStart(12, '0')}.log`);

export const isSegment = (name: string) => /^journal-\d{1,15}\.log$/.test(name);

export function listSegments(directory: string): number[] {
  return readdirSync(directory)
    .filter(isSegment)
    .map((name) => Number(name.replace(/\D/g, '')))
    .sort((a, b) => a - b);
}

export function createSegment(directory: string, first: number): void {
  withFile(segmentPath(directory, first), 'a', () => {});
  syncDirectory(directory);
}

export function removeSegmentsBefore(directory: string, first: number): void {
  for (const segment of listSegments(directory)) {
    if (segment < first) discard(segmentPath(directory, segment));
  }
}

const checksum = (json: Uint8Array | string) => crc32(json).toString(16).padStart(CHECKSUM_LENGTH, '0');

function decode(line: Buffer): Entry | undefined {
  const json = line.subarray(CHECKSUM_LENGTH + 1);
  if (json.length > MOST_BYTES || line.toString('latin1', 0, CHECKSUM_LENGTH + 1) !== `${checksum(json)} `)
    return undefined;
  try {
    const entry = JSON.parse(json.toString());
    return Number.isSafeInteger(entry.number) && entry.writes.every(Array.isArray) ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** Yields each line after `offset`. A torn tail is left out. */
export function* readLines(path: string, offset: number): Generator<Line> {
  const bytes = withFile(path, 'r', (fd) => {
    const length = fstatSync(fd).size - offset;
    if (length < 0) throw new DamagedStore(`${path} is shorter than it was`);
    const buffer = Buffer.allocUnsafe(length);
    let done = 0;
    for (let count = 1; count > 0 && done < length; done += count)
      count = readSync(fd, buffer, done, length - done, offset + done);
    return buffer.subarray(0, done);
  });

  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
    const [line, at] = [bytes.subarray(start, end), offset + start];
    start = end + 1;
    yield {
      heavy: line.toString('latin1', CHECKSUM_LENGTH + 1, CHECKSUM_LENGTH + 1 + HEAVY.length) === HEAVY,
      end: offset + start,
      entry() {
        const entry = decode(line);
        if (!entry) throw new DamagedStore(`${path} fails its checksum at byte ${at}`);
        return entry;
      },
    };
  }

  // A whole entry with something else for its newline was acknowledged, so it is no torn tail.
  if (decode(bytes.subarray(start, -1))) throw new DamagedStore(`${path} has a damaged last byte`);
}

/** A value that each commit changes. It needs no lock. */
export function endOfJournal(directory: string): string {
  const path = segmentPath(directory, listSegments(directory).at(-1) ?? 1);
  return `${path} ${statSync(path, { throwIfNoEntry: false })?.size}`;
}

/** The number of the last transaction, by counting lines. The caller holds the store's lock. */
export function lastNumber(directory: string): number {
  const first = listSegments(directory).at(-1) ?? 1;
  return first + [...readLines(segmentPath(directory, first), 0)].length - 1;
}

/** Writes the entry at `offset`, over any torn tail, and returns the new end once it is on disk. */
export function appendEntry(path: string, offset: number, { heavy, ...entry }: Entry): number {
  const json = JSON.stringify({ heavy, ...entry });
  if (Buffer.byteLength(json) > MOST_BYTES) throw tooLarge();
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
