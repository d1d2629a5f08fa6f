import * as vscode from 'vscode';
import { workspaceFolders } from './host';
import { serveWebview, type ViewHost } from './webview';

export const SIDEBAR = 'muster.agents';

export function registerSidebar(host: ViewHost) {
  let view: vscode.WebviewView | undefined;
  let serving: vscode.Disposable | undefined;
  let badge: vscode.ViewBadge | undefined;

  function redraw(): void {
    serving?.dispose();
    serving =
      view && serveWebview(view.webview, { kind: 'sidebar', folders: workspaceFolders().length }, host);
  }

  const provider = vscode.window.registerWebviewViewProvider(SIDEBAR, {
    resolveWebviewView(resolved) {
      view = resolved;
      view.badge = badge;
      resolved.onDidDispose(() => {
        view = undefined;
        redraw();
      });
      redraw();
    },
  });

  return {
    redraw,
    dispose: () => provider.dispose(),
    setBadge(value: number, tooltip: string): void {
      // The editor does not take a badge away when it is set to undefined, but hides one that is zero.
      badge = { value, tooltip: value > 0 ? tooltip : '' };
      if (view) view.badge = badge;
    },
  };
}
