import * as vscode from 'vscode';
import type { Translate } from '../locale/translator';
import type { Call } from '../protocol/action';
import type { Actions } from '../protocol/actions';
import type { MessageKey } from '../protocol/errors';

/** Work that ends sooner shows nothing. */
const QUIET_MS = 500;

type Slow = { title: MessageKey; cancellable?: true };

/** Only an action whose handler heeds the signal has the button. */
const SLOW_ACTIONS: Partial<Record<keyof Actions, Slow>> = {
  'agents.create': { title: 'progress.create', cancellable: true },
  'agents.adopt': { title: 'progress.adopt', cancellable: true },
  'agents.reopen': { title: 'progress.reopen', cancellable: true },
  'agents.restoreTeam': { title: 'progress.restoreTeam', cancellable: true },
  'worktrees.push': { title: 'progress.push', cancellable: true },
  'worktrees.clearSafe': { title: 'progress.clear', cancellable: true },
  'datasets.import': { title: 'progress.import', cancellable: true },

  'agents.close': { title: 'progress.close' },
  'agents.delete': { title: 'progress.delete' },
  'agents.isolate': { title: 'progress.worktree' },
  'worktrees.rebuild': { title: 'progress.worktree' },
  'worktrees.merge': { title: 'progress.merge' },
  'worktrees.update': { title: 'progress.update' },
  'worktrees.remove': { title: 'progress.remove' },
  'worktrees.restore': { title: 'progress.restore' },
  'worktrees.discard': { title: 'progress.delete' },
  'checkpoints.restore': { title: 'progress.restore' },
  'turns.retract': { title: 'progress.restore' },
  'workers.delete': { title: 'progress.delete' },
  'datasets.export': { title: 'progress.export' },
  'tasks.import': { title: 'progress.import' },
};

/** Runs `work`, with a notification once it has taken a while. */
export async function withProgress<Result>(
  t: Translate,
  { title, cancellable }: Slow,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const cancel = new AbortController();
  const working = work(cancel.signal);
  const ended = working.catch(() => {});
  const location = vscode.ProgressLocation.Notification;

  const timer = setTimeout(() => {
    void vscode.window.withProgress({ location, title: t(title), cancellable }, (_, token) => {
      token.onCancellationRequested(() => {
        cancel.abort();
        // The button closes its notification, while the work still has to be taken back.
        void vscode.window.withProgress({ location, title: t('progress.cancelling') }, () => ended);
      });
      return ended;
    });
  }, QUIET_MS);
  return working.finally(() => clearTimeout(timer));
}

/** The same actions, for the user's own doors: commands and webviews. The public API shows nothing. */
export function showingProgress(call: Call<Actions>, t: Translate): Call<Actions> {
  return (name, input) => {
    const slow = SLOW_ACTIONS[name];
    return slow ? withProgress(t, slow, (signal) => call(name, input, signal)) : call(name, input);
  };
}
