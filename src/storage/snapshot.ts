// SQLite has no checksums, so a snapshot keeps a CRC-32 of the rest of its bytes as its `application_id`.
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { DamagedStore, hasCode } from './failure';

const SEAL_AT = 68;
const SEAL_END = SEAL_AT + 4;
const CHUNK = 4 * 1024 * 1024;

export const snapshotPath = (directory: string) => join(directory, 'snapshot.sqlite');

const checksumOfStart = (bytes: Uint8Array) =>
  crc32(bytes.subarray(SEAL_END), crc32(bytes.subarray(0, SEAL_AT)));

export function seal(bytes: Uint8Array): Uint8Array {
  new DataView(bytes.buffer, bytes.byteOffset).setUint32(SEAL_AT, checksumOfStart(bytes));
  return bytes;
}

/**
 * sql.js copies the whole database to grow its file, which is a stall. SQLite goes by the size in its header,
 * so zeros after the end are room to grow in, and they take no memory until they are written.
 */
export const withRoom = (size: number) => Buffer.alloc(Math.ceil((size * 1.5) / 65_536) * 65_536);

/** Reads and checks the snapshot piece by piece. Returns nothing if there is none. */
export async function readSnapshot(directory: string): Promise<Buffer | undefined> {
  const path = snapshotPath(directory);
  const file = await open(path).catch((error) => {
    if (!hasCode(error, 'ENOENT')) throw error;
  });
  if (!file) return undefined;

  try {
    const { size } = await file.stat();
    const bytes = withRoom(size);
    let checksum = 0;
    for (let done = 0; done < size; ) {
      const { bytesRead } = await file.read(bytes, done, Math.min(CHUNK, size - done), done);
      if (bytesRead === 0) break;
      const piece = bytes.subarray(done, done + bytesRead);
      checksum = done === 0 ? checksumOfStart(piece) : crc32(piece, checksum);
      done += bytesRead;
    }
    if (size < SEAL_END || checksum !== bytes.readUInt32BE(SEAL_AT))
      throw new DamagedStore(`${path} fails its checksum`);
    return bytes;
  } finally {
    await file.close();
  }
}
