import * as vscode from 'vscode';
import type { Translate } from '../locale/translator';
import type { Agent } from '../protocol/agents';

export function createStatusBar(t: Translate) {
  const item = vscode.window.createStatusBarItem('muster.status', vscode.StatusBarAlignment.Left);
  Object.assign(item, { name: 'Muster', command: 'muster.quickActions', tooltip: t('status.tooltip') });

  return {
    dispose: () => item.dispose(),
    update(roster: Agent[]): void {
      const count = (status: Agent['status']) => roster.filter((agent) => agent.status === status).length;
      const waiting = count('waiting');
      const text = t('status.counts', { working: count('working'), waiting });

      item.text = `$(hubot) ${text}`;
      item.accessibilityInformation = { label: `Muster: ${text}` };
      item.backgroundColor =
        waiting > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
      if (roster.length > 0) item.show();
      else item.hide();
    },
  };
}
