import { type Message, MusterError } from '../protocol/errors';
import { delegateGit } from './git-delegate';
import { type GitOptions, type GitResult, runGit } from './run-git';

/** Runs git, and returns its exit code for the caller to judge. Throws only if git could not run. */
export function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  return delegateGit(cwd, args, options) ?? runGit(cwd, args, options);
}

export function gitFailure({ code, stdout, stderr }: GitResult): MusterError {
  const said = (stderr.trim() || stdout.trim()).slice(-2000);
  const reason: string | Message = said || { key: 'reason.exitCode', params: { code } };
  return new MusterError('git-failed', 'git.failed', { reason });
}

/** Runs git, and returns its output without the last line end. Any exit but 0 throws. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.code !== 0) throw gitFailure(result);
  return result.stdout.replace(/\n$/, '');
}

/** For the commands that answer "no" with exit code 1. */
export async function askGit(cwd: string, args: string[]): Promise<string | undefined> {
  const result = await tryGit(cwd, args);
  if (result.code > 1) throw gitFailure(result);
  return result.code === 0 ? result.stdout.replace(/\n$/, '') : undefined;
}

export const resolveCommit = (cwd: string, revision: string) =>
  askGit(cwd, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);

/** Splits the output of a command that was given `-z`. */
export const entries = (output: string) => output.split('\0').filter(Boolean);

export const asInput = (paths: string[]) => paths.map((path) => `${path}\0`).join('');

export const isAncestor = async (cwd: string, ancestor: string, commit: string) =>
  (await askGit(cwd, ['merge-base', '--is-ancestor', ancestor, commit])) !== undefined;
