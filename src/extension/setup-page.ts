import { escapeUTF8 as escapeHtml } from 'entities/escape';
import * as vscode from 'vscode';
import type { Checkup, Finding, Remedy } from '../engine/checkup';
import { directionOf } from '../locale/languages';
import { lookForCli, onSetupChange } from './context-keys';
import { tabIcon } from './pages';
import type { ViewHost } from './webview';

const ICONS = { good: 'pass', absent: 'circle-slash', problem: 'error' };

/** All that a link on the page can run. */
const COMMANDS = {
  install: 'muster.installCli',
  update: 'muster.installCli',
  setting: 'muster.openSettings',
  reload: 'workbench.action.reloadWindow',
  restore: 'muster.restoreBackup',
  again: 'muster.checkSetup',
  log: 'muster.showLog',
};

/** Check Setup's report. It is plain HTML, because the other pages cannot be drawn without the store. */
export function createSetupPage({ t, language, assets }: ViewHost, check: () => Promise<Checkup>) {
  let panel: vscode.WebviewPanel | undefined;
  let latest = 0;

  function link(kind: keyof typeof COMMANDS, ...args: string[]): string {
    const query = encodeURIComponent(JSON.stringify(args));
    return `<a href="command:${COMMANDS[kind]}?${query}">${escapeHtml(t(`remedy.${kind}`))}</a>`;
  }

  function remedyLink(remedy: Remedy): string {
    if ('provider' in remedy) return link(remedy.kind, remedy.provider);
    if ('id' in remedy) return link(remedy.kind, remedy.id);
    if (remedy.kind !== 'getGit') return link(remedy.kind);
    return `<a href="https://git-scm.com/downloads">${escapeHtml(t('remedy.getGit'))}</a>`;
  }

  const row = ({ state, subject, text, path, remedies = [] }: Finding) => `
    <li class="${state}">
      <span class="codicon codicon-${ICONS[state]}" role="img" aria-label="${escapeHtml(t(`finding.${state}`))}"></span>
      <strong><bdi>${escapeHtml(subject)}</bdi></strong>
      <div>
        <p>${escapeHtml(text)}</p>
        ${path ? `<p class="path"><bdi dir="ltr">${escapeHtml(path)}</bdi></p>` : ''}
        <p>${remedies.map(remedyLink).join(' ')}</p>
      </div>
    </li>`;

  function report(checkup: Checkup): string {
    const count = Object.values(checkup)
      .flat()
      .filter(({ state }) => state === 'problem').length;
    const sections = (['git', 'clis', 'storage'] as const).map(
      (part) => `<h2>${escapeHtml(t(`check.${part}`))}</h2><ul>${checkup[part].map(row).join('')}</ul>`,
    );
    const summary = escapeHtml(t('check.summary', { count }));
    return `<p role="status">${summary}</p><p>${link('again')} ${link('log')}</p>${sections.join('')}`;
  }

  function draw({ webview }: vscode.WebviewPanel, body: string): void {
    const sheet = (path: string) =>
      `<link rel="stylesheet" href="${webview.asWebviewUri(vscode.Uri.joinPath(assets, path))}">`;
    const title = escapeHtml(t('check.title'));
    webview.html = `<!doctype html>
<html lang="${language}" dir="${directionOf(language)}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}">
    <title>${title}</title>
    ${sheet('page.css')}${sheet('../media/setup.css')}
  </head>
  <body><main class="checkup"><h1>${title}</h1>${body}</main></body>
</html>`;
  }

  async function refresh(): Promise<void> {
    const own = ++latest;
    const [checkup] = await Promise.all([check(), lookForCli()]);
    if (panel && own === latest) draw(panel, report(checkup));
  }

  function open(): vscode.WebviewPanel {
    const opened = vscode.window.createWebviewPanel(
      'muster.setup',
      t('check.title'),
      vscode.ViewColumn.Active,
      {
        enableCommandUris: Object.values(COMMANDS),
      },
    );
    opened.iconPath = tabIcon(assets, 'setup');
    // A check starts every CLI, so only a report that is in sight and has something to mend is made again.
    const following = onSetupChange(() => {
      if (opened.visible && opened.webview.html.includes('<li class="problem"')) void refresh();
    });
    opened.onDidDispose(() => {
      following.dispose();
      panel = undefined;
    });
    return opened;
  }

  return async function show(): Promise<void> {
    panel ??= open();
    panel.reveal();
    draw(panel, `<p role="status">${escapeHtml(t('check.running'))}</p>`);
    await refresh();
  };
}
