import { type ChildProcess, fork } from 'node:child_process';
import { MusterError } from '../protocol/errors';
import type { GitAnswer, GitRequest } from './git-runner';
import type { GitOptions, GitResult } from './run-git';

/** Starting a program blocks its parent for longer the more memory that has, and a turn starts git about twenty times. */
const LARGE_HOST_BYTES = 256 * 1024 * 1024;
/** More starts than this in `QUIET_MS` are several agents at work, and hold up even a small host. */
const BUSY_STARTS = 60;
const QUIET_MS = 5000;

let script: string | undefined;
let runner: Runner | undefined;
let recentStarts: number[] = [];

export function useGitRunner(path: string): void {
  script = path;
}

/** Has the runner start git, where that is quicker. It is nothing while the runner itself is starting. */
export function delegateGit(
  cwd: string,
  args: string[],
  options: GitOptions,
): Promise<GitResult> | undefined {
  if (!script || options.signal) return undefined;
  if (!runner?.connected) {
    const now = performance.now();
    recentStarts = [...recentStarts.filter((at) => now - at < QUIET_MS), now];
    if (recentStarts.length < BUSY_STARTS && process.memoryUsage.rss() < LARGE_HOST_BYTES) return undefined;
    runner = new Runner(script);
  }
  return runner.ready ? runner.run({ cwd, args, options, environment: { ...process.env } }) : undefined;
}

class Runner {
  ready = false;
  private readonly child: ChildProcess;
  private readonly waiting = new Map<number, (answer: GitAnswer) => void>();
  private readonly quiet = setTimeout(() => this.letGoIfIdle(), QUIET_MS).unref();
  private lastId = 0;

  constructor(path: string) {
    this.child = fork(path, { execArgv: [], stdio: 'ignore', serialization: 'advanced' });
    this.child.on('message', (answer: GitAnswer | 'ready') => {
      this.quiet.refresh();
      if (answer === 'ready') this.ready = true;
      else this.waiting.get(answer.id)?.(answer);
    });
    // Any failure of the process also closes its channel.
    this.child.on('error', () => {});
    this.child.on('disconnect', () => {
      for (const [id, settle] of this.waiting) {
        settle({ id, failure: { code: 'git-failed', key: 'git.runnerEnded', params: {} } });
      }
    });
  }

  get connected(): boolean {
    return this.child.connected;
  }

  async run(request: Omit<GitRequest, 'id'>): Promise<GitResult> {
    const id = ++this.lastId;
    const answer = await new Promise<GitAnswer>((resolve) => {
      this.waiting.set(id, resolve);
      this.child.send({ id, ...request });
    });
    this.waiting.delete(id);
    if ('result' in answer) return answer.result;
    throw new MusterError(answer.failure.code, answer.failure.key, answer.failure.params);
  }

  private letGoIfIdle(): void {
    if (this.waiting.size === 0 && this.connected) this.child.disconnect();
  }
}
