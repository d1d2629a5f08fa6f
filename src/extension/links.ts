import * as vscode from 'vscode';
import type { Translate } from '../locale/translator';
import { MusterError } from '../protocol/errors';
import { showError } from './failures';
import { pickAgent } from './pick-agent';
import type { MusterWindow } from './window';

type Target = { kind: 'agent' | 'task'; id: string };

/** What a row's context menu passes. */
export type Clicked = { agentIds?: string[]; taskId?: string };

/** Anyone can write a link, so it opens a page and does nothing else. Its query is never read. */
export function registerLinks(starting: Promise<MusterWindow>, t: Translate): vscode.Disposable {
  return vscode.window.registerUriHandler({
    handleUri: ({ path }) =>
      starting.then((window) => openLink(window, path)).catch((error) => showError(t, error)),
  });
}

async function openLink({ engine, pages }: MusterWindow, path: string): Promise<void> {
  const [, kind, id] = /^\/(agent|task)\/([\w-]{1,200})\/?$/.exec(path) ?? [];
  if (!id || (kind !== 'agent' && kind !== 'task')) throw new MusterError('invalid', 'link.malformed');

  await engine.call(`${kind}s.get`, { id }).catch((error) => {
    const isGone = error instanceof MusterError && ['not-found', 'deleted'].includes(error.code);
    throw isGone ? new MusterError('not-found', kind === 'agent' ? 'link.noAgent' : 'link.noTask') : error;
  });
  pages.open({ kind, id });
}

/** Copies a link to the row that was clicked, the page in front, or an agent that the user picks. */
export async function copyLink(window: MusterWindow, clicked: Clicked = {}): Promise<void> {
  const target = await findTarget(window, clicked);
  if (!target) return;
  await vscode.env.clipboard.writeText(`${vscode.env.uriScheme}://muster.muster/${target.kind}/${target.id}`);
  vscode.window.setStatusBarMessage(window.t('link.copied'), 4000);
}

async function findTarget(window: MusterWindow, { agentIds, taskId }: Clicked): Promise<Target | undefined> {
  if (taskId) return { kind: 'task', id: taskId };
  const page = window.pages.active();
  if (!agentIds && page && page.kind !== 'worktrees') return page;
  const id = agentIds?.[0] ?? (await pickAgent(window, 'all'))?.id;
  return id ? { kind: 'agent', id } : undefined;
}
