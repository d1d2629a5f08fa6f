import which from 'which';
import { MusterError } from '../protocol/errors';

let found: string | undefined;

/** How git is started on this system. */
export function gitProgram(platform = process.platform) {
  if (platform !== 'win32') return {};

  // By its name alone, Windows would run a git.exe that an agent has put in the working folder.
  found ??= which.sync('git', { nothrow: true }) ?? undefined;
  if (!found) throw new MusterError('git-failed', 'git.missing');
  return {
    binary: found,
    // The path may hold any character, as in a user's name. No shell sees it.
    unsafe: { allowUnsafeCustomBinary: true },
    // A worktree lies deeper than its repository, which can take its files past 260 characters.
    config: ['core.longpaths=true'],
    allowConfig: ['core.longpaths'],
  };
}
