import type { Environment } from '../processes/command';
import type { AgentStatus } from '../protocol/agents';
import type { Orders, RunEvent } from '../protocol/events';
import type { Profile } from '../protocol/profiles';

/**
 * How prompts reach a CLI. A `bridge` fetches orders and carries them out through the CLI's own
 * interface; `keyboard` prompts are typed into the terminal; with `none` the user types them.
 */
export type Delivery = 'bridge' | 'keyboard' | 'none';

/** The provider's own notes on a run, such as paths, which any window can read. Never a secret. */
export type Link = Record<string, string>;

export type Conversation = {
  id: string;
  /** Where the CLI last kept it, and Muster's copy of that file. */
  transcript: { original: string; copy: string } | undefined;
};

export type LaunchContext = {
  profile: Profile;
  /** The profile's command, as a full path. */
  command: string;
  cwd: string;
  /** The whole environment of the run, with MUSTER_URL, MUSTER_TOKEN, MUSTER_HOME and MUSTER_RUN. */
  env: Environment;
  /** The soul and the memory, as text and as a file. */
  instructions: { text: string; path: string };
  /** A private folder of this agent's, for the provider's files. */
  folder: string;
  /** A folder that all agents share, for files that do not differ between them. */
  shared: string;
  /** The extension's built files. */
  assets: string;
  resume: Conversation | undefined;
};

export type Launch = {
  args: string[];
  env?: Environment;
  /** The id of a new conversation, where Muster chooses it. */
  sessionId?: string;
  link?: Link;
};

/** What is known of a run when one of its reports arrives. */
export type RunView = {
  status: AgentStatus;
  /** A turn that has been sent, and has not yet entered the conversation. */
  sentTurnId: string | undefined;
  inTurn: boolean;
  stopRequested: boolean;
};

/** A run, as one window at a time watches it. */
export type ObservedRun = {
  id: string;
  pid: number;
  link: Link;
  /** Aborts when the run ends, or this window stops watching. */
  signal: AbortSignal;
  /** Whether a bridge inside the CLI has reported. */
  hasBridge(): boolean;
  /** Events are applied in the order of the calls. A function makes them from the run's latest state. */
  report(events: RunEvent[] | ((run: RunView) => RunEvent[])): Promise<void>;
  /** Resolves when the orders differ from that version. */
  nextOrders(version: string | undefined): Promise<Orders>;
};

type Keyboard = {
  /** Keystrokes for a prompt, as pieces to write in order. A number is a pause in milliseconds. */
  prompt(text: string): (string | number)[];
  stop: string;
};

/** What a job's output says so far. */
export type JobSummary = {
  sessionId?: string | undefined;
  /** What it said and did, in order. */
  steps: { kind: 'text' | 'tool' | 'error'; text: string }[];
  reply?: string | undefined;
  /** Set if the CLI reported a failure, whatever its exit code. */
  error?: string | undefined;
  usage?: { input: number; output: number; cost?: number | undefined } | undefined;
};

/** How to run the CLI without a terminal. The prompt arrives on standard input. */
type JobAdapter = {
  launch(context: LaunchContext): Promise<Launch>;
  /** Reads the lines of standard output, which may stop at any point or hold anything. */
  summarize(lines: string[]): JobSummary;
  /** The figures that the CLI adds up across resumes. */
  runningTotals?: ('tokens' | 'cost')[];
};

export type FoundConversation = {
  id: string;
  /** The CLI's title for it, or its first prompt. */
  title: string;
  cwd: string;
  updatedAt: string;
  transcript?: string | undefined;
};

/** What differs between CLIs, for the interface and the docs to say. */
type Abilities = {
  steer: boolean;
  /** Approvals can be answered from Muster. */
  approvals: boolean;
  /** A job waits for an approval, rather than go on without the tool. */
  jobApprovals: boolean;
  cost: boolean;
};

/** All that Muster knows of one CLI. */
export interface Provider {
  id: string;
  /** The command of the built-in profile, which has the provider's id for its name. */
  command?: string;
  /** The oldest version that is known to work, and the npm package that installs or updates it. */
  requires?: { version: string; package: string };
  abilities: Abilities;
  /** A CLI that resumes only in the folder where it began keeps its worktree at close. */
  tiesConversationToFolder?: boolean;
  keyboard?: Keyboard;
  delivery(profile: Profile): Delivery;
  /** Throws, before any process starts, if the conversation is gone or is open elsewhere. */
  prepareResume?(
    conversation: Conversation,
    context: Pick<LaunchContext, 'env' | 'cwd' | 'command' | 'folder'>,
  ): Promise<void>;
  launch(context: LaunchContext): Promise<Launch>;
  job: JobAdapter;
  /** The user's own conversations that were held in one of `folders`, or below it. */
  findConversations?(
    folders: string[],
    context: Pick<LaunchContext, 'env' | 'command'>,
  ): Promise<FoundConversation[]>;
  /** Reads what the CLI posts to `/events`. Without this, it posts a bridge's batches. */
  translate?(body: unknown, run: RunView): RunEvent[];
  /** Watches a run from outside. It must read the truth afresh, as it starts again after any gap. */
  observe?(run: ObservedRun): void | Promise<void>;
  /** For a bridge outside the CLI, whose goodbye comes after the exit: resolves, soon, once that is in. */
  awaitLastReport?(link: Link): Promise<void>;
}
