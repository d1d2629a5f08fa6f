import * as vscode from 'vscode';
import type { Translate } from '../locale/translator';
import type { LineComment, Owner } from '../protocol/worktrees';
import { setKey } from './context-keys';
import { reviewedIn } from './diffs';
import { showError } from './failures';
import type { MusterWindow } from './window';

const CODE_QUOTED = 2000;

const KEPT = 'reviewComments';

/** A thread as it is kept through a reload. */
type Draft = { uri: string; lines: [number, number]; texts: string[]; owner: Owner; comment: LineComment };

/** The comments that this window's reviews hold, until they are sent. */
const drafts = new Map<vscode.CommentThread, Draft>();
let onChange = () => {};

function drop(thread: vscode.CommentThread): void {
  drafts.delete(thread);
  thread.dispose();
  onChange();
}

function noteReview(): void {
  setKey(
    'inReview',
    vscode.window.visibleTextEditors.some(({ document }) => reviewedIn(document.uri)),
  );
}

export function registerReviewComments(state: vscode.Memento, t: Translate): vscode.Disposable {
  const controller = vscode.comments.createCommentController('muster.review', 'Muster');
  controller.options = { prompt: t('comment.prompt'), placeHolder: t('comment.prompt') };
  controller.commentingRangeProvider = {
    provideCommentingRanges: ({ uri, lineCount }) =>
      reviewedIn(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
  };

  const item = vscode.window.createStatusBarItem('muster.comments', vscode.StatusBarAlignment.Left);
  item.command = 'muster.sendComments';
  function showCount(): void {
    item.text = `$(send) ${t('comment.send', { count: drafts.size })}`;
    if (drafts.size > 0) item.show();
    else item.hide();
  }
  onChange = () => {
    showCount();
    void state.update(KEPT, [...drafts.values()]);
  };

  function show(thread: vscode.CommentThread, draft: Draft): void {
    const author = { name: t('comment.author') };
    thread.comments = draft.texts.map((body) => ({ body, author, mode: vscode.CommentMode.Preview }));
    thread.label = t('comment.prompt');
    drafts.set(thread, draft);
  }

  for (const draft of state.get<Draft[]>(KEPT, [])) {
    const range = new vscode.Range(draft.lines[0], 0, draft.lines[1], 0);
    show(controller.createCommentThread(vscode.Uri.parse(draft.uri), range, []), draft);
  }
  showCount();
  noteReview();

  async function add({ thread, text }: vscode.CommentReply): Promise<void> {
    const reviewed = reviewedIn(thread.uri);
    if (!reviewed || !text.trim()) return;
    const { owner, path, old } = reviewed;
    const { start, end } = thread.range ?? new vscode.Range(0, 0, 0, 0);
    const document = await vscode.workspace.openTextDocument(thread.uri);
    const code = document.getText(new vscode.Range(start.line, 0, end.line + 1, 0)).trimEnd();

    const texts = [...(drafts.get(thread)?.texts ?? []), text];
    const comment = {
      path,
      old,
      line: start.line + 1,
      code: code.slice(0, CODE_QUOTED).replaceAll('\0', ''),
      text: texts.join('\n'),
    };
    show(thread, { uri: thread.uri.toString(), lines: [start.line, end.line], texts, owner, comment });
    onChange();
  }

  // The editor's own command for this does not reach into a multi-file diff, which leaves only the mouse.
  async function addAtCursor(): Promise<void> {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    if (!document || !selection || !reviewedIn(document.uri))
      return void vscode.window.showInformationMessage(t('comment.none'));

    const text = await vscode.window.showInputBox({ title: t('comment.prompt'), ignoreFocusOut: true });
    if (!text?.trim()) return;
    const thread = controller.createCommentThread(document.uri, selection, []);
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    await add({ thread, text });
  }

  return vscode.Disposable.from(
    controller,
    item,
    vscode.window.onDidChangeVisibleTextEditors(noteReview),
    vscode.commands.registerCommand('muster.addComment', (reply?: vscode.CommentReply) =>
      reply ? add(reply) : addAtCursor(),
    ),
    vscode.commands.registerCommand('muster.deleteComment', drop),
  );
}

let sending: Promise<void> | undefined;

/** A second click, while the first is under way, must not send them again. */
export function sendComments(window: MusterWindow): Promise<void> {
  sending ??= sendDrafts(window).finally(() => {
    sending = undefined;
  });
  return sending;
}

/** Each agent gets its comments as one prompt. Those that cannot be sent stay, and hold no others up. */
async function sendDrafts({ engine, t }: MusterWindow): Promise<void> {
  if (drafts.size === 0) return void vscode.window.showInformationMessage(t('comment.none'));

  const keyOf = ({ agentId, jobId }: Owner) => agentId ?? jobId;
  for (const owner of new Map([...drafts.values()].map(({ owner }) => [keyOf(owner), owner])).values()) {
    const own = [...drafts].filter(([, draft]) => keyOf(draft.owner) === keyOf(owner));
    try {
      await engine.call('worktrees.comment', { ...owner, comments: own.map(([, { comment }]) => comment) });
      for (const [thread] of own) drop(thread);
    } catch (error) {
      showError(t, error);
    }
  }
}
