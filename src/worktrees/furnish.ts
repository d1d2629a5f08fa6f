import { existsSync } from 'node:fs';
import { cp, lstat, readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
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

  // The prefix keeps a name that begins with a colon from being read as a pattern.
  const input = asInput(entries(named).map((file) => `./${file}`));
  const ignored = await tryGit(source, ['check-ignore', '-z', '--stdin'], { input });
  if (ignored.code > 1) throw gitFailure(ignored);

  for (const file of entries(ignored.stdout).map((name) => name.slice(2))) {
    if (await isBlocked(path, rawPath(file), new Set())) continue;
    await cp(join(source, file), join(path, file), { recursive: true, verbatimSymlinks: true, force: false });
  }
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
