import * as z from 'zod';
import { action, Id } from './action';
import type { Actions } from './actions';
import { AgentFile } from './belongings';
import { dashboardEditorActions } from './dashboards';
import type { Failure, MessageKey } from './errors';
import { worktreeEditorActions } from './worktrees';

/** The editor's commands that act on agents, without their `muster.` prefix. */
export const AgentCommand = z.enum([
  'showTerminal',
  'openAgent',
  'openAgentSettings',
  'openShell',
  'openWindow',
  'promptAgent',
  'renameAgent',
  'closeAgent',
  'reopenAgent',
  'deleteAgent',
  'reviewAgent',
  'mergeAgent',
  'runProject',
]);
export type AgentCommand = z.infer<typeof AgentCommand>;

export const WindowCommand = z.enum([
  'newAgent',
  'newTask',
  'importTask',
  'adoptConversation',
  'restoreTeam',
  'restoreBackup',
  'nextAgent',
  'quickActions',
  'search',
  'sendSelection',
  'sendFile',
  'sendDiagnostic',
  'showRoster',
  'copyLink',
  'exportTask',
  'showWorktrees',
  'sendComments',
]);
export type WindowCommand = z.infer<typeof WindowCommand>;

/** The commands that work without the store. */
export const SetupCommand = z.enum([
  'checkSetup',
  'installCli',
  'openWalkthrough',
  'openSettings',
  'showLog',
]);
export type SetupCommand = z.infer<typeof SetupCommand>;

/** What the manifest's `when` clauses and the walkthrough may ask, after `muster.`. */
export const ContextKey = z.enum([
  'ready',
  'hasCli',
  'hasFolder',
  'hasAgents',
  'hasRunning',
  'hasListeners',
  'hasWorktrees',
  'inReview',
  'hasAnswer',
  'hasArchived',
  'hasReopened',
  'onAgentPage',
  'onTaskPage',
]);
export type ContextKey = z.infer<typeof ContextKey>;

/** An editor page, and the place in it to begin. */
export const PageScreen = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('agent'),
    id: Id,
    tab: z.string().optional(),
    /** The record to show in that tab: a job's id, or a search hit's `at`. */
    at: z.string().optional(),
    deleting: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('task'), id: Id, tab: z.string().optional(), at: z.string().optional() }),
  z.object({ kind: z.literal('worktrees'), id: z.literal('all') }),
]);
export type PageScreen = z.infer<typeof PageScreen>;

export type Screen = { kind: 'sidebar'; folders: number } | PageScreen;

/** What a webview may ask of the editor, beyond the public API. These can show dialogs. */
export const editorActions = {
  ...dashboardEditorActions,
  'editor.run': action({ command: WindowCommand.or(SetupCommand) }, z.void()),
  'editor.runOn': action({ command: AgentCommand, agentIds: z.array(Id).min(1) }, z.void()),
  'editor.openPage': action({ page: PageScreen }, z.void()),
  'editor.closePage': action({ page: PageScreen }, z.void()),
  'editor.makeRoom': action({}, z.void()),
  'editor.openPath': action({ path: z.string() }, z.void()),
  'editor.attachFiles': action({ agentId: Id }, z.array(AgentFile)),
  'editor.exportTask': action({ id: Id }, z.void()),
  'editor.showJobLog': action({ id: Id }, z.void()),
  'editor.showJobChanges': action({ id: Id }, z.void()),
  ...worktreeEditorActions,
};
export type ViewActions = Actions & typeof editorActions;

/** A `watch` is answered again whenever its answer changes. */
export type ViewRequest =
  { type: 'call' | 'watch'; id: number; name: string; input: unknown } | { type: 'unwatch'; id: number };

export type ViewAnswer = { id: number; result?: unknown; failure?: Failure };

/** What a webview is given in its page, to draw at once. `visit` differs each time that it is sent somewhere. */
export type ViewStart = {
  language: string;
  catalogue: Record<MessageKey, string>;
  screen: Screen;
  visit: string;
};
