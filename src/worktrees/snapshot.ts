import { constants, existsSync } from 'node:fs';
import { access, copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { asInput, entries, git } from './git';
import { keyOf } from './locks';
import { homeOf } from './paths';
import { onDisk, shownPath, statOf } from './raw-paths';
import type { GitOptions } from './run-git';

/** A checkout, and a private git directory through which Muster sees its files with no conversion. */
export type Checkout = { root: string; commonDir: string; shadow: string };

/** `skipped` names what the tree does not hold. A nested repository ends with a slash. */
export type Snapshot = { tree: string; skipped: string[] };

export const shadowIn = (home: string, root: string) => join(home, 'indexes', keyOf(root));

/** The checkout of one of Muster's own worktrees. */
export const checkoutAt = ({ path, commonDir }: { path: string; commonDir: string }): Checkout => ({
  root: path,
  commonDir,
  shadow: shadowIn(homeOf(path), path),
});

const LARGEST_FILE = 100 * 1024 * 1024;

// A git directory's own attributes outrank those of the checkout.
const AS_THEY_ARE = '* -text -eol -filter -ident -working-tree-encoding !merge\n';
const OVERRIDES = ['sparseCheckout', 'fsmonitor', 'splitIndex', 'untrackedCache', 'ignoreStat', 'autocrlf'];

export const inShadow = ({ root, commonDir, shadow }: Checkout, index = 'index'): GitOptions => ({
  bytes: true,
  env: {
    GIT_DIR: shadow,
    GIT_WORK_TREE: root,
    GIT_INDEX_FILE: join(shadow, index),
    GIT_OBJECT_DIRECTORY: join(commonDir, 'objects'),
  },
});

async function prepareShadow({ root, commonDir, shadow }: Checkout): Promise<void> {
  if (!existsSync(join(shadow, 'HEAD'))) {
    const format = await git(root, ['rev-parse', '--show-object-format']);
    const config = [
      `[include]\npath = ${JSON.stringify(join(commonDir, 'config'))}`,
      `[core]\nrepositoryformatversion = 1\nbare = false\nhooksPath = ${JSON.stringify(join(shadow, 'hooks'))}`,
      ...OVERRIDES.map((key) => `${key} = false`),
      `[extensions]\nobjectformat = ${format}\n`,
    ];
    for (const folder of ['info', 'refs'])
      await mkdir(join(shadow, folder), { recursive: true, mode: 0o700 });
    await writeFile(join(shadow, 'config'), config.join('\n'));
    await writeFile(join(shadow, 'info', 'attributes'), AS_THEY_ARE);
    await writeFile(join(shadow, 'HEAD'), 'ref: refs/heads/none\n');
  }

  const [exclude, copy] = [join(commonDir, 'info', 'exclude'), join(shadow, 'info', 'exclude')];
  await (existsSync(exclude) ? copyFile(exclude, copy) : rm(copy, { force: true }));
  // The caller has the folder's lock, so this can only be left from a crash.
  await rm(join(shadow, 'index.lock'), { force: true });
}

/** The files of the last snapshot that are ignored now, and those that the checkout tracks though they are ignored. */
export async function findIgnored(checkout: Checkout) {
  const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const [saved, forced] = await Promise.all([
    git(checkout.root, args, inShadow(checkout)),
    git(checkout.root, args, { bytes: true }),
  ]);
  const tracked = new Set(entries(forced));
  return { ignored: entries(saved).filter((file) => !tracked.has(file)), tracked };
}

/** Writes the checkout's files to a tree, byte for byte. The caller holds the folder's lock. */
export async function takeSnapshot(checkout: Checkout): Promise<Snapshot> {
  await prepareShadow(checkout);
  try {
    return await writeTree(checkout);
  } catch {
    // The index is only a cache. It may name objects that git has pruned, or a file may have just vanished.
    await rm(join(checkout.shadow, 'index'), { force: true });
    return writeTree(checkout);
  }
}

async function writeTree(checkout: Checkout): Promise<Snapshot> {
  const { root } = checkout;
  const run = (args: string[]) => git(root, args, inShadow(checkout));
  const update = async (flags: string[], files: string[]) =>
    files.length > 0 &&
    git(root, ['update-index', ...flags, '-z', '--stdin'], { ...inShadow(checkout), input: asInput(files) });

  const [touched, { ignored, tracked }] = await Promise.all([
    run(['diff-files', '--name-only', '-z']),
    findIgnored(checkout),
  ]);
  await update(['--force-remove'], [...entries(touched), ...ignored]);

  const others = entries(await run(['ls-files', '-z', '--others', '--exclude-standard']));
  const limit = pLimit(32);
  const files = [...others, ...tracked];
  const verdicts = await Promise.all(files.map((file) => limit(judge, root, file)));
  const having = (verdict: string) => files.filter((_, index) => verdicts[index] === verdict);

  await update(['--add', '--remove', '--replace'], having('save'));
  return { tree: await run(['write-tree']), skipped: having('skip').map(shownPath) };
}

async function judge(root: string, file: string): Promise<'save' | 'skip' | 'absent'> {
  if (file.endsWith('/')) return 'skip';
  const stats = await statOf(root, file);
  if (!stats || stats.isDirectory()) return 'absent';
  if (stats.isSymbolicLink()) return 'save';
  if (!stats.isFile() || stats.size > LARGEST_FILE) return 'skip';
  return access(onDisk(root, file), constants.R_OK).then(
    () => 'save',
    () => 'skip',
  );
}
