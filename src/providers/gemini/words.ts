// Gemini CLI's words for its state, in Muster's.
import type { RunEvent } from '../../protocol/events';
import type { Config, ToolCall, Ui } from './mod-api';

export type Status = Omit<Extract<RunEvent, { type: 'status' }>, 'type'>;

export const NO_SIGNAL: Status = { status: 'unknown', detail: 'noSignal' };

/** A leading slash is a command, and a resumed conversation drops prompts that begin with either sign. */
export const asPlainText = (text: string) => text.replace(/^\s*([/?])/, '\\$1');

export const awaitingApproval = ({ toolCalls }: Ui) =>
  toolCalls.filter(({ status }) => status === 'awaiting_approval');

/** To these, "allow" is no answer. */
export const isQuestion = ({ confirmationDetails }: ToolCall) =>
  confirmationDetails?.type === 'ask_user' || confirmationDetails?.type === 'exit_plan_mode';

/** Nothing while the CLI is still starting. `started` says whether it has been ready before. */
export function statusOf(ui: Ui, started: boolean): Status | undefined {
  const { state } = ui;
  if (state.isAuthDialogOpen || state.isAwaitingApiKeyInput || state.authConsentRequest) {
    return { status: 'waiting', detail: 'signedOut' };
  }
  // A stored sign-in shows as a dialog too, for the moment in which it is checked.
  if (state.isAuthenticating && !started) return undefined;
  if (state.dialogsVisible) return { status: 'waiting', detail: started ? 'dialog' : 'startup' };

  if (state.streamingState === 'waiting_for_confirmation') {
    return { status: 'waiting', detail: awaitingApproval(ui).some(isQuestion) ? 'question' : 'approval' };
  }
  if (state.streamingState === 'responding') return { status: 'working' };
  if (state.streamingState !== 'idle') return NO_SIGNAL;

  // In shell mode the CLI would run a prompt as a command.
  if (ui.shellMode) return { status: 'waiting', detail: 'dialog' };
  if (isBusy(ui)) return started ? { status: 'working' } : undefined;
  // The user's SessionStart hooks may add context, which belongs before the first prompt.
  return !started && state.activeHooks?.length ? undefined : { status: 'idle' };
}

const isBusy = ({ state, config }: Ui) =>
  !state.isConfigInitialized ||
  !state.isInputActive ||
  state.messageQueue.length > 0 ||
  state.pendingHistoryItems?.some(({ type }) => type === 'compression') ||
  !hasItsTools(config);

function hasItsTools(config: Config): boolean {
  const servers = config.getMcpClientManager();
  const discovery = servers?.getDiscoveryState();
  return discovery === 'completed' || (discovery === 'not_started' && servers?.getMcpServerCount() === 0);
}

/** A command as it will run, with whatever else changes what it does. Other tools show their input. */
export function describeArguments(args: Record<string, unknown> = {}): string {
  const { command, description, ...rest } = args;
  if (typeof command !== 'string') return JSON.stringify(args, undefined, 2);
  return [command, ...Object.entries(rest).map(([key, value]) => `${key}: ${JSON.stringify(value)}`)].join(
    '\n',
  );
}

export function describeRequest({ confirmationDetails: details, args }: ToolCall): string {
  if (details?.type === 'edit') return `${details.filePath}\n${details.fileDiff}`;
  if (details?.type === 'exec') return describeArguments({ ...args, command: details.command });
  return JSON.stringify(details?.type === 'sandbox_expansion' ? { ...args, ...details } : args, undefined, 2);
}
