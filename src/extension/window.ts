import type * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import type { Translate } from '../locale/translator';
import type { Agent } from '../protocol/agents';
import type { WindowLog } from './failures';
import type { Pages } from './pages';
import type { EditorTerminals } from './terminals';

/** What the editor's doors to Muster share. */
export type MusterWindow = {
  engine: Engine;
  terminals: EditorTerminals;
  pages: Pages;
  t: Translate;
  log: WindowLog;
  /** What this workspace remembers. */
  memory: vscode.Memento;
};

export async function markRead({ engine }: MusterWindow, { id, unread }: Agent): Promise<void> {
  if (unread) await engine.call('agents.update', { id, unread: false });
}
