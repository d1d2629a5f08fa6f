import type { Gateway } from '../gateway/gateway';
import type { Translate } from '../locale/translator';
import type { CommandLine, Environment } from '../processes/command';
import type { ProfileSettings } from '../providers/profiles';
import type { Store } from '../storage/store';
import type { WorktreeSettings } from '../worktrees/setup';

export type TerminalSpec = CommandLine & { name: string; cwd: string; env: Environment };

/** One window's terminals, each known by the pid of its process. */
export interface Terminals {
  /** Resolves to the pid, or to nothing if the process did not start. */
  open(spec: TerminalSpec): Promise<number | undefined>;
  has(pid: number): boolean;
  write(pid: number, text: string): void;
  close(pid: number): void;
  /** Also fires for a terminal that returns after a reload. */
  onOpen(listener: (pid: number) => void): void;
  /** `byUser` means the trash can. A reload is no close. */
  onClose(listener: (pid: number, byUser: boolean) => void): void;
}

export type Log = { info(message: string): void; error(error: unknown): void };

/** What Muster asks of the editor's window. */
export interface Host {
  terminals: Terminals;
  log: Log;
  /** The extension's built files. */
  assets: string;
  /** Names the workspace, which is where terminals return after a reload. */
  workspace: string;
  /** The editor's environment, which terminals inherit. */
  env: Environment;
  home(): string;
  profiles(): ProfileSettings;
  /** How many jobs may run at once, across windows. */
  jobLimit(): number;
  worktrees(folder?: string): WorktreeSettings;
}

/** What the steps of an agent's life work with. */
export type Lifecycle = {
  store: Store;
  host: Host;
  gateway: Pick<Gateway, 'port'>;
  windowId: string;
  t: Translate;
  /** Aborts when the user cancels this step. */
  signal?: AbortSignal | undefined;
};
