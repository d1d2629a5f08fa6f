import { chmod, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Change } from '../protocol/worktrees';
import { changesBetween } from './changes';
import { commitTree, trialMerge } from './commits';
import { asInput, git } from './git';
import { foldersOf, isBlocked, onDisk, shownPath, statOf } from './raw-paths';
import { type Checkout, findIgnored, inShadow, type Snapshot } from './snapshot';

// Each function here needs the folder's lock, and `current` must be the snapshot just taken under it.

/** The way from the present files to a tree. Its paths are raw. */
export type Rewind = { tree: string; changes: Change[]; leftAlone: string[] };

export async function planRewind(checkout: Checkout, current: Snapshot, target: Snapshot): Promise<Rewind> {
  const all = await changesBetween(checkout.root, current.tree, target.tree, { bytes: true });
  // What the target could not save was there all the same, so its absence is no deletion.
  const wasSkipped = (file: string) =>
    target.skipped.some((each) => each === file || (each.endsWith('/') && file.startsWith(each)));
  const wanted = all.filter(({ path, status }) => status !== 'deleted' || !wasSkipped(shownPath(path)));
  return { tree: target.tree, ...(await withoutBlocked(checkout, wanted)) };
}

async function withoutBlocked({ root }: Checkout, wanted: Change[]) {
  const leaving = new Set(wanted.filter(({ status }) => status === 'deleted').map(({ path }) => path));
  const blocked = new Set<string>();
  for (const { path, status } of wanted) {
    if (status === 'added' && (await isBlocked(root, path, leaving))) blocked.add(path);
  }
  return { changes: wanted.filter(({ path }) => !blocked.has(path)), leftAlone: [...blocked] };
}

/** The present files without the changes from `before` to `after`. */
export async function reverse(checkout: Checkout, current: Snapshot, before: string, after: string) {
  const { root } = checkout;
  const base = await commitTree(root, after, []);
  const [ours, theirs] = await Promise.all([
    commitTree(root, current.tree, [base]),
    commitTree(root, before, [base]),
  ]);
  const { tree, clean, conflicts } = await trialMerge(root, ours, theirs, inShadow(checkout));
  return { tree, clean, conflicts: conflicts.map(shownPath) };
}

export const isIgnoreFile = (path: string) => /(^|\/)\.gitignore$/.test(path);

/** Carries a plan out, and returns the files that it left alone. */
export async function rewind(checkout: Checkout, { tree, changes, leftAlone }: Rewind): Promise<string[]> {
  await rm(join(checkout.shadow, 'target.lock'), { force: true });
  await git(checkout.root, ['read-tree', tree], inShadow(checkout, 'target'));

  // A file that the target ignores is missing from it for that reason alone, so the rules go back first.
  const isRule = ({ path, status }: Change) =>
    isIgnoreFile(path) && (status !== 'added' || !foldersOf(path).some((each) => changed.has(each)));
  const changed = new Set(changes.map(({ path }) => path));
  await apply(checkout, changes.filter(isRule));

  const ignored = new Set((await findIgnored(checkout)).ignored);
  const rest = await withoutBlocked(
    checkout,
    changes.filter((change) => !isRule(change) && !(change.status === 'deleted' && ignored.has(change.path))),
  );
  await apply(checkout, rest.changes);
  return [...leftAlone, ...rest.leftAlone].map(shownPath);
}

async function apply(checkout: Checkout, changes: Change[]): Promise<void> {
  const { root } = checkout;
  const written: string[] = [];
  const modes = new Map<string, number>();

  for (const { path, status } of changes) {
    if (status === 'deleted') {
      await rm(onDisk(root, path), { force: true });
      for (const folder of foldersOf(path).reverse()) await rmdir(onDisk(root, folder)).catch(() => {});
      continue;
    }
    written.push(path);
    const stats = await statOf(root, path);
    if (status === 'modified' && stats?.isFile()) modes.set(path, stats.mode);
  }
  if (written.length === 0) return;

  const options = { ...inShadow(checkout, 'target'), input: asInput(written) };
  await git(root, ['checkout-index', '--force', '-z', '--stdin'], options);

  // git knows only whether a file is executable, and must not make a private one readable.
  for (const [path, mode] of modes) {
    const stats = await statOf(root, path);
    if (stats?.isFile())
      await chmod(onDisk(root, path), (mode & 0o666) | (stats.mode & 0o100 ? (mode & 0o444) >> 2 : 0));
  }
}
