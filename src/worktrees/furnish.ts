import { existsSync } from 'node:fs';
import { cp, lstat, readdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { MusterError } from '../protocol/errors';
import { asInput, entries, git, gitFailure, tryGit } from './git';
import { isBlocked, rawPath } from './raw-paths';
import type { Worktree } from './records';

/** Adds what a checkout leaves out: the files that `.worktreeinclude` names, and submodules. It can be repeated. */
export async function furnish({ path, source }: Worktree): Promise<void> {
  if (source && existsSync(join(source, '.worktreeinclude'))) await copyIncluded(source, path);
  if (existsSync(join(path, '.gitmodules'))) {
    await git(path, ['submodule', 'update', '--init', '--recursive'], { env: { GIT_TERMINAL_PROMPT: '0' } });
  }
}

async function copyIncluded(source: string, path: string): Promise<void> {
  const named = await git(source, [
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-from=.worktreeinclude',
  ]);
  if (!named) return;

  const copied: string[] = [];
  for (const file of await ignoredAmong(source, entries(named))) {
    if (await isBlocked(path, rawPath(file), new Set())) continue;
    await cp(join(source, file), join(path, file), { recursive: true, verbatimSymlinks: true, force: false });
    copied.push(file);
  }

  // These are often secrets. Where the rule that ignores one is not committed, a merge or a push would take it along.
  const ignored = new Set(await ignoredAmong(path, copied));
  const exposed = copied.filter((file) => !ignored.has(file));
  for (const file of exposed) await rm(join(path, file), { recursive: true });
  if (exposed.length > 0)
    throw new MusterError('git-failed', 'setup.notIgnored', { files: exposed.slice(0, 5) });
}

async function ignoredAmong(root: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  // The prefix keeps a name that begins with a colon from being read as a pattern.
  const input = asInput(files.map((file) => `./${file}`));
  const ignored = await tryGit(root, ['check-ignore', '-z', '--stdin'], { input });
  if (ignored.code > 1) throw gitFailure(ignored);
  return entries(ignored.stdout).map((name) => name.slice(2));
}

/** Whether an ignored file or folder is still just what could be copied in again. */
export async function isUnchangedCopy(worktree: Worktree, file: string): Promise<boolean> {
  const { path, source } = worktree;
  if (!source || !existsSync(join(source, '.worktreeinclude'))) return false;

  const [copy, original] = [join(path, file), join(source, file)];
  // An original that is a link may lead to this very copy.
  const [ours, theirs] = await Promise.all(
    [copy, original].map((each) => lstat(resolve(each)).catch(() => undefined)),
  );
  if (ours?.isFile() && theirs?.isFile()) {
    return ours.size === theirs.size && (await readFile(copy)).equals(await readFile(original));
  }
  if (!ours?.isDirectory() || !theirs?.isDirectory()) return false;

  for (const name of await readdir(copy))
    if (!(await isUnchangedCopy(worktree, join(file, name)))) return false;
  return true;
}
