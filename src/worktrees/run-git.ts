import { simpleGit } from 'simple-git';
import { type Message, MusterError, reasonOf, stopIfCancelled } from '../protocol/errors';
import { gitProgram } from './git-program';

export type GitResult = { code: number; stdout: string; stderr: string };

const SILENCE_LIMIT_MS = 10 * 60_000;
const OUTPUT_LIMIT_MB = 256;
const PIPES_WAIT_MS = 2000;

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

export type GitOptions = {
  input?: string;
  env?: Record<string, string>;
  /** Input and output have one character for each byte, since a file's name need not be UTF-8. */
  bytes?: boolean;
  /** Interrupts git, as Ctrl+C does. */
  signal?: AbortSignal | undefined;
};

/** The variables that simple-git would refuse, were they passed on. */
const GUARDED = /^(GIT_.*|EDITOR|VISUAL|PAGER|PREFIX|SSH_ASKPASS)$/i;

const inherited = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => USERS_OWN.includes(name) || !GUARDED.test(name)),
  );

/** Starts git from this process. */
export async function runGit(cwd: string, args: string[], options: GitOptions): Promise<GitResult> {
  const { input, env, bytes, signal } = options;
  const encoding = bytes ? 'latin1' : 'utf8';
  let result: GitResult | undefined;
  let room = OUTPUT_LIMIT_MB * 1024 * 1024;
  const tooMuch = new AbortController();
  const program = gitProgram();
  try {
    const client = simpleGit({
      ...program,
      baseDir: cwd,
      abort: signal ? AbortSignal.any([signal, tooMuch.signal]) : tooMuch.signal,
      timeout: { block: SILENCE_LIMIT_MS },
      // A hook may leave a process that holds the pipes, but a busy host needs time to read them.
      completion: { onExit: PIPES_WAIT_MS },
      allowEnvironment: [...USERS_OWN, ...Object.keys(env ?? {})],
      input: () => (input === undefined ? undefined : Buffer.from(input, encoding)),
      // Left alone, simple-git takes a failure that prints no error for a success.
      errors(error, { exitCode, stdOut, stdErr }) {
        if (exitCode === null || exitCode < 0 || room < 0) return error;
        result = {
          code: exitCode,
          stdout: Buffer.concat(stdOut).toString(encoding),
          stderr: Buffer.concat(stdErr).toString(),
        };
        return undefined;
      },
    });
    // simple-git waits 50 ms more for a command that has printed nothing, even once its output has ended.
    client.outputHandler((_, stdout) =>
      stdout
        .once('end', () => stdout.emit('data', Buffer.alloc(0)))
        .on('data', ({ length }) => {
          room -= length;
          if (room < 0) tooMuch.abort();
        }),
    );
    await (env ? client.env({ ...inherited(), ...env }) : client).raw(args);
  } catch (error) {
    stopIfCancelled(signal);
    if (room < 0) throw new MusterError('git-failed', 'git.tooMuchOutput', { limit: OUTPUT_LIMIT_MB });
    const reason = reasonOf(error);
    throw reason.includes('ENOENT')
      ? new MusterError('git-failed', 'git.missing')
      : new MusterError('git-failed', 'git.failed', { reason });
  }
  if (!result) {
    const reason: Message = { key: 'reason.noResult', params: { command: args[0] ?? '' } };
    throw new MusterError('git-failed', 'git.failed', { reason });
  }
  return result;
}
