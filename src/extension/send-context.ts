import * as vscode from 'vscode';
import { pathFor } from '../worktrees/paths';
import { pickAgent } from './pick-agent';
import type { MusterWindow } from './window';

type Quote = { range?: vscode.Range; code?: string; problem?: string };

/** Sends a file, or a part of it, to an agent that the user picks, with the path as that agent has it. */
async function send(
  window: MusterWindow,
  uri: vscode.Uri | undefined,
  { range, code, problem }: Quote,
): Promise<void> {
  const { engine, t } = window;
  if (uri?.scheme !== 'file') return void vscode.window.showInformationMessage(t('send.noFile'));

  const agent = await pickAgent(window, ({ acceptsPrompts }) => acceptsPrompts);
  if (!agent) return;
  const request = await vscode.window.showInputBox({
    title: t('prompt.title', { name: agent.name }),
    placeHolder: t('send.placeholder'),
    value: problem ? t.unmarked('send.fix') : undefined,
  });
  if (request === undefined) return;

  const path = await pathFor(agent, uri.fsPath);
  const [first, last] = range
    ? [
        range.start.line + 1,
        Math.max(range.end.line + (range.end.character > 0 ? 1 : 0), range.start.line + 1),
      ]
    : [];
  const lines = first === undefined ? '' : first === last ? `:${first}` : `:${first}-${last}`;
  // The fence must be longer than any that the code holds.
  const fence = '`'.repeat(Math.max(2, ...(code?.match(/`+/g) ?? []).map(({ length }) => length)) + 1);

  const parts = [request.trim(), `${path}${lines}`, problem, code && `${fence}\n${code.trimEnd()}\n${fence}`];
  await engine.call('turns.send', { agentId: agent.id, text: parts.filter(Boolean).join('\n\n') });
}

export function sendFile(window: MusterWindow, clicked: unknown): Promise<void> {
  return send(
    window,
    clicked instanceof vscode.Uri ? clicked : vscode.window.activeTextEditor?.document.uri,
    {},
  );
}

export function sendSelection(window: MusterWindow): Promise<void> {
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  return send(window, document?.uri, { range: selection, code: document?.getText(selection) });
}

/** Sends the problems on the selected lines. */
export async function sendDiagnostic(window: MusterWindow): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const found = editor ? diagnosticsAt(editor.document, editor.selection) : [];
  const [first] = found;
  if (!editor || !first) return void vscode.window.showInformationMessage(window.t('send.noProblem'));

  const { document } = editor;
  const range = document.lineAt(first.range.start).range.union(document.lineAt(first.range.end).range);
  const problem = found.map(({ source, message }) => [source, message].filter(Boolean).join(': ')).join('\n');
  await send(window, document.uri, { range, problem, code: document.getText(range) });
}

const diagnosticsAt = ({ uri }: vscode.TextDocument, { start, end }: vscode.Range) =>
  vscode.languages
    .getDiagnostics(uri)
    .filter(({ range }) => range.start.line <= end.line && range.end.line >= start.line);
