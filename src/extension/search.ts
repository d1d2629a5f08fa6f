import * as vscode from 'vscode';
import type { SearchHit } from '../protocol/team';
import { reopenAgent } from './agent-commands';
import { showError } from './failures';
import { noIcons } from './plain-text';
import type { MusterWindow } from './window';

/** Finds any past turn as the user types, and opens its agent's page there. */
export async function searchTurns(window: MusterWindow): Promise<void> {
  const { engine, pages, t } = window;
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { hit?: SearchHit }>();
  const reopen = { iconPath: new vscode.ThemeIcon('history'), tooltip: t('archive.reopen') };
  Object.assign(picker, { placeholder: t('search.placeholder'), sortByLabel: false });

  async function find(query: string): Promise<void> {
    const { items } = await engine.call('turns.search', {
      query: query.slice(0, 500).toWellFormed(),
      limit: 50,
    });
    if (picker.value !== query) return;
    const rows = items.map((hit) => ({
      hit,
      alwaysShow: true,
      label: `$(${hit.archived ? 'archive' : 'hubot'}) ${noIcons(hit.agentName)}`,
      description: t('time.short', { date: Date.parse(hit.createdAt) }),
      detail: noIcons(hit.excerpt),
      buttons: hit.archived ? [reopen] : [],
    }));
    picker.items = rows.length > 0 || !query.trim() ? rows : [{ label: t('search.none'), alwaysShow: true }];
  }

  picker.onDidChangeValue((query) => find(query).catch((error) => showError(t, error)));
  picker.onDidAccept(() => {
    const hit = picker.selectedItems[0]?.hit;
    if (!hit) return;
    pages.open({ kind: 'agent', id: hit.agentId, tab: 'conversation', at: hit.at });
    picker.hide();
  });
  picker.onDidTriggerItemButton(({ item: { hit } }) => {
    picker.hide();
    if (hit)
      reopenAgent(window, { id: hit.agentId, name: hit.agentName }).catch((error) => showError(t, error));
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
}
