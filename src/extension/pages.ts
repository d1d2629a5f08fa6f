import * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import type { Translate } from '../locale/translator';
import { PageScreen } from '../protocol/view';
import { serveWebview, type ViewHost } from './webview';

const VIEW_TYPE = 'muster.page';

export type Pages = vscode.Disposable & { open(page: PageScreen): void; close(page: PageScreen): void };

/** Follows the title of the record that a page shows, and returns the way to stop. */
type FollowTitle = (engine: Engine, id: string, show: (title: string) => void, t: Translate) => () => void;

const TITLES: Record<PageScreen['kind'], FollowTitle> = {
  agent: (engine, id, show) =>
    engine.watch(
      'agents.get',
      { id },
      ({ name }) => show(name),
      () => {},
    ),
  task: (engine, id, show) =>
    engine.watch(
      'tasks.get',
      { id },
      ({ title }) => show(title),
      () => {},
    ),
  worktrees(_engine, _id, show, t) {
    show(t('shelf.title'));
    return () => {};
  },
};

/** The editor pages, one for each record. They come back after a reload. */
export function registerPages(host: ViewHost): Pages {
  const open = new Map<string, { panel: vscode.WebviewPanel; serving: vscode.Disposable }>();
  const keyOf = ({ kind, id }: PageScreen) => `${kind} ${id}`;

  function attach(panel: vscode.WebviewPanel, page: PageScreen): void {
    open.set(keyOf(page), { panel, serving: serveWebview(panel.webview, page, host) });

    const following = host.backend.then(({ engine }) =>
      TITLES[page.kind](
        engine,
        page.id,
        (title) => {
          if (open.get(keyOf(page))?.panel === panel) panel.title = title;
        },
        host.t,
      ),
    );
    panel.onDidDispose(() => {
      open.get(keyOf(page))?.serving.dispose();
      open.delete(keyOf(page));
      following.then((stop) => stop()).catch(() => {});
    });
  }

  const serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    async deserializeWebviewPanel(panel, state?: { page?: unknown }) {
      const page = PageScreen.safeParse(state?.page).data;
      if (page && !open.has(keyOf(page))) attach(panel, page);
      else panel.dispose();
    },
  });

  return {
    dispose: () => serializer.dispose(),
    close: (page) => open.get(keyOf(page))?.panel.dispose(),

    open(page) {
      const existing = open.get(keyOf(page));
      if (!existing)
        return attach(
          vscode.window.createWebviewPanel(VIEW_TYPE, 'Muster', vscode.ViewColumn.Active, {
            enableFindWidget: true,
          }),
          page,
        );

      existing.serving.dispose();
      existing.serving = serveWebview(existing.panel.webview, page, host);
      existing.panel.reveal();
    },
  };
}
