import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { MusterError } from '../protocol/errors';
import { slugOf } from '../protocol/naming';
import { MOST_INHERITED } from '../protocol/tasks';
import { readTaskFile } from '../tasks/import';
import { workspaceFolders } from './host';
import { noIcons } from './plain-text';
import { withProgress } from './progress';
import type { MusterWindow } from './window';

const LONGEST_GOAL = 8000;
const TITLE_LENGTH = 80;

/** Refuses before the user has typed or chosen anything. */
async function requireFolderAndCli({ engine }: MusterWindow): Promise<void> {
  if (workspaceFolders().length === 0) throw new MusterError('invalid', 'task.needsFolder');
  const profiles = await engine.call('profiles.get', {});
  if (profiles.length === 0) throw new MusterError('launch-failed', 'profile.noneInstalled');
}

/** Asks only what there is a choice of. Returns nothing if the user backs out. */
async function askSetUp({ engine, t }: MusterWindow) {
  const folders = workspaceFolders();
  const cwd = folders.length > 1 ? (await vscode.window.showWorkspaceFolderPick())?.uri.fsPath : folders[0];
  if (!cwd) return undefined;

  const { profiles } = await engine.call('agents.propose', { cwd });
  const profile =
    profiles.length > 1
      ? await vscode.window.showQuickPick(profiles, { title: t('field.profile'), ignoreFocusOut: true })
      : profiles[0];
  if (!profile) return undefined;

  const { items } = await engine.call('tasks.list', { scope: 'window', newestFirst: true });
  const earlier = items.map(({ id, title }) => ({ id, label: noIcons(title) }));
  const options = { title: t('task.inherit', { limit: MOST_INHERITED }), ignoreFocusOut: true };
  let sources: typeof earlier | undefined = [];
  do {
    if (earlier.length > 0)
      sources = await vscode.window.showQuickPick(earlier, { ...options, canPickMany: true });
  } while (sources && sources.length > MOST_INHERITED);
  return sources && { cwd, profile, inherits: sources.map(({ id }) => id) };
}

/** A goal that did not become a task is offered again. */
let draft = '';

export async function newTask(window: MusterWindow): Promise<void> {
  const { engine, pages, t } = window;
  await requireFolderAndCli(window);
  const goal = await vscode.window.showInputBox({
    title: t('task.new'),
    prompt: t('task.goalPrompt'),
    value: draft,
    ignoreFocusOut: true,
    validateInput: ({ length }) =>
      length > LONGEST_GOAL ? t('task.goalTooLong', { limit: LONGEST_GOAL }) : null,
  });
  if (!goal?.trim()) return;
  draft = goal;

  const setUp = await askSetUp(window);
  if (!setUp) return;
  const title = goal.trim().slice(0, TITLE_LENGTH).toWellFormed();
  const { id } = await engine.call('tasks.create', { title, goal, ...setUp });
  draft = '';
  pages.open({ kind: 'task', id });
}

export async function importTask(window: MusterWindow): Promise<void> {
  await requireFolderAndCli(window);
  const [chosen] = (await vscode.window.showOpenDialog({ filters: { JSON: ['json'] } })) ?? [];
  if (!chosen) return;
  const file = await readTaskFile(chosen.fsPath);
  const setUp = await askSetUp(window);
  if (!setUp) return;
  const { id } = await window.engine.call('tasks.import', { file, ...setUp });
  window.pages.open({ kind: 'task', id });
}

export async function exportTask({ engine, t }: MusterWindow, id: string): Promise<void> {
  const formats = [
    {
      label: t('task.asReport'),
      extension: 'md',
      make: async () => (await engine.call('tasks.report', { id })).markdown,
    },
    {
      label: t('task.asFile'),
      extension: 'json',
      make: async () => `${JSON.stringify(await engine.call('tasks.export', { id }), undefined, 1)}\n`,
    },
  ];
  const format = await vscode.window.showQuickPick(formats, { title: t('task.export') });
  if (!format) return;

  const { cwd, title } = await engine.call('tasks.get', { id });
  const defaultUri = vscode.Uri.file(join(cwd, `${slugOf(title)}.${format.extension}`));
  const target = await vscode.window.showSaveDialog({ defaultUri });
  if (!target) return;
  await withProgress(t, { title: 'progress.export' }, async () =>
    writeFile(target.fsPath, await format.make()),
  );
  await vscode.commands.executeCommand('vscode.open', target);
}
