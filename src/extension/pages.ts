import * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import type { Translate } from '../locale/translator';
import { PageScreen } from '../protocol/view';
import { setKey } from './context-keys';
import { serveWebview, type ViewHost } from './webview';

const VIEW_TYPE = 'muster.page';

export type Pages = vscode.Disposable & {
  open(page: PageScreen): void;
  close(page: PageScreen): void;
  /** The page that has the focus. */
  active(): PageScreen | undefined;
};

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

/** A tab's icon cannot follow the theme's colours, so each comes in two. */
export function tabIcon(assets: vscode.Uri, name: PageScreen['kind'] | 'setup') {
  const drawn = (theme: string) => vscode.Uri.joinPath(assets, '..', 'media', 'tabs', `${name}-${theme}.svg`);
  return { light: drawn('light'), dark: drawn('dark') };
}

/** The editor pages, one for each record. They come back after a reload. */
export function registerPages(host: ViewHost): Pages {
  const open = new Map<
    string,
    { page: PageScreen; panel: vscode.WebviewPanel; serving: vscode.Disposable }
  >();
  const keyOf = ({ kind, id }: PageScreen) => `${kind} ${id}`;

  const active = () => [...open.values()].find(({ panel }) => panel.active)?.page;

  function noteActive(): void {
    setKey('onAgentPage', active()?.kind === 'agent');
    setKey('onTaskPage', active()?.kind === 'task');
  }

  function attach(panel: vscode.WebviewPanel, page: PageScreen): void {
    open.set(keyOf(page), { page, panel, serving: serveWebview(panel.webview, page, host) });
    panel.iconPath = tabIcon(host.assets, page.kind);
    panel.onDidChangeViewState(noteActive);
    noteActive();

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
      noteActive();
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
    active,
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
