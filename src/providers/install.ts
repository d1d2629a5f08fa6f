import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/**
 * Copies a bridge, with its JSON files, into a folder named for its content, and returns that folder.
 * A running CLI keeps its own copy when the extension is updated or removed.
 */
export async function installBridge(
  shared: string,
  asset: string,
  name: string,
  manifests: Record<string, object> = {},
): Promise<string> {
  const files = Object.entries(manifests).map(([path, json]) => [path, JSON.stringify(json)] as const);
  files.push([name, await readFile(asset, 'utf8')]);

  const folder = join(shared, createHash('sha256').update(JSON.stringify(files)).digest('hex').slice(0, 16));
  if (existsSync(folder)) return folder;

  await mkdir(shared, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${folder}-`);
  for (const [path, content] of files) {
    await mkdir(dirname(join(draft, path)), { recursive: true });
    await writeFile(join(draft, path), content);
  }

  await rename(draft, folder).catch(async (error) => {
    await rm(draft, { recursive: true });
    if (!existsSync(folder)) throw error;
  });
  return folder;
}
