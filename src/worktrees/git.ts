import { simpleGit } from 'simple-git';
import { MusterError, reasonOf } from '../protocol/errors';

export type GitResult = { code: number; stdout: string; stderr: string };

const SILENCE_LIMIT_MS = 10 * 60_000;

/** simple-git drops git's variables. These carry the user's configuration and credentials. */
const USERS_OWN = [
  ...[
    'GIT_CONFIG_GLOBAL',
    'GIT_CONFIG_SYSTEM',
    'GIT_CONFIG_NOSYSTEM',
    'GIT_EXEC_PATH',
    'GIT_LFS_SKIP_SMUDGE',
  ],
  ...['GIT_SSH', 'GIT_SSH_COMMAND', 'GIT_ASKPASS', 'SSH_ASKPASS', 'GIT_SSL_CAINFO'],
];

/** Runs git, and returns its exit code for the caller to judge. Throws only if git could not run. */
export async function tryGit(cwd: string, args: string[], input?: string): Promise<GitResult> {
  let result: GitResult | undefined;
  try {
    await simpleGit({
      baseDir: cwd,
      timeout: { block: SILENCE_LIMIT_MS },
      allowEnvironment: USERS_OWN,
      input: () => input,
      // Left alone, simple-git takes a failure that prints no error for a success.
      errors(error, { exitCode, stdOut, stdErr }) {
        if (exitCode === null || exitCode < 0) return error ?? new Error('git was ended');
        result = {
          code: exitCode,
          stdout: Buffer.concat(stdOut).toString(),
          stderr: Buffer.concat(stdErr).toString(),
        };
        return undefined;
      },
    }).raw(args);
  } catch (error) {
    const reason = reasonOf(error);
    throw reason.includes('ENOENT')
      ? new MusterError('git-failed', 'git.missing')
      : new MusterError('git-failed', 'git.failed', { reason });
  }
  if (!result) throw new MusterError('git-failed', 'git.failed', { reason: `git ${args[0]} gave no result` });
  return result;
}

export function gitFailure({ code, stdout, stderr }: GitResult): MusterError {
  const reason = (stderr.trim() || stdout.trim() || `exit code ${code}`).slice(-2000);
  return new MusterError('git-failed', 'git.failed', { reason });
}

/** Runs git, and returns its output without the last line end. Any exit but 0 throws. */
export async function git(cwd: string, args: string[], input?: string): Promise<string> {
  const result = await tryGit(cwd, args, input);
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
