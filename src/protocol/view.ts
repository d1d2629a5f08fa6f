import * as z from 'zod';
import { action, Id } from './action';
import type { Actions } from './actions';
import type { Failure, MessageKey } from './errors';

/** The editor's commands that act on agents, without their `muster.` prefix. */
export const AgentCommand = z.enum([
  'showTerminal',
  'openShell',
  'openWindow',
  'promptAgent',
  'renameAgent',
  'renameBranch',
  'changeProfile',
  'closeAgent',
  'reopenAgent',
]);
export type AgentCommand = z.infer<typeof AgentCommand>;

export const WindowCommand = z.enum(['newAgent', 'restoreTeam', 'nextAgent', 'quickActions', 'showLog']);
export type WindowCommand = z.infer<typeof WindowCommand>;

/** What a webview may ask of the editor, beyond the public API. These can show dialogs. */
export const editorActions = {
  'editor.run': action({ command: WindowCommand }, z.void()),
  'editor.runOn': action({ command: AgentCommand, agentIds: z.array(Id).min(1) }, z.void()),
};
export type ViewActions = Actions & typeof editorActions;

/** A `watch` is answered again whenever its answer changes. */
export type ViewRequest =
  { type: 'call' | 'watch'; id: number; name: string; input: unknown } | { type: 'unwatch'; id: number };

export type ViewAnswer = { id: number; result?: unknown; failure?: Failure };

export type Screen = { kind: 'sidebar'; hasFolder: boolean };

/** What a webview is given in its page, to draw at once. */
export type ViewStart = { language: string; catalogue: Record<MessageKey, string>; screen: Screen };
