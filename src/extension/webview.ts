import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import { directionOf, type Language } from '../locale/languages';
import { type Catalogue, describeFailure, type Translate } from '../locale/translator';
import type { Handlers } from '../protocol/action';
import type { Actions } from '../protocol/actions';
import { dispatch } from '../protocol/dispatch';
import {
  editorActions,
  type Screen,
  type ViewAnswer,
  type ViewRequest,
  type ViewStart,
} from '../protocol/view';

type ViewBackend = { engine: Engine; editor: Handlers<typeof editorActions> };

export type ViewHost = {
  assets: vscode.Uri;
  language: Language;
  catalogue: Catalogue;
  t: Translate;
  /** Rejects if the store could not be opened, which the view then shows. */
  backend: Promise<ViewBackend>;
};

/** Shows a screen in a webview, and answers its requests until the result is disposed. */
export function serveWebview(webview: vscode.Webview, screen: Screen, host: ViewHost): vscode.Disposable {
  const watches = new Map<number, () => void>();
  let disposed = false;

  const post = (answer: ViewAnswer) => void webview.postMessage(answer).then(undefined, () => {});
  const fail = (id: number) => (error: unknown) => post({ id, failure: describeFailure(host.t, error) });

  function stopWatching(): void {
    for (const stop of watches.values()) stop();
    watches.clear();
  }

  async function answer(request: ViewRequest): Promise<void> {
    const { engine, editor } = await host.backend;
    const { id } = request;
    if (disposed) return;
    // A hidden webview is destroyed without a word, and counts from the start when it is drawn again.
    if (id === 0) stopWatching();

    if (request.type === 'unwatch') {
      watches.get(id)?.();
      watches.delete(id);
      return;
    }

    const [name, input] = [request.name as keyof Actions, request.input as never];
    if (request.type === 'watch')
      watches.set(
        id,
        engine.watch(name, input, (result) => post({ id, result }), fail(id)),
      );
    else if (name in editorActions) post({ id, result: await dispatch(editorActions, editor, name, input) });
    else post({ id, result: await engine.call(name, input) });
  }

  const listening = webview.onDidReceiveMessage((request: ViewRequest) =>
    answer(request).catch(fail(request.id)),
  );
  webview.options = { enableScripts: true, localResourceRoots: [host.assets] };
  webview.html = pageOf(webview, host.assets, {
    language: host.language,
    catalogue: host.catalogue,
    screen,
    visit: randomUUID(),
  });

  return new vscode.Disposable(() => {
    disposed = true;
    listening.dispose();
    stopWatching();
  });
}

function pageOf(
  webview: vscode.Webview,
  assets: vscode.Uri,
  start: ViewStart & { language: Language },
): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name));
  const bundle = start.screen.kind === 'sidebar' ? 'sidebar' : 'page';
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    // The toolkit's controls set inline styles.
    `style-src ${webview.cspSource} 'unsafe-inline'`,
    `font-src ${webview.cspSource}`,
  ];

  return `<!doctype html>
<html lang="${start.language}" dir="${directionOf(start.language)}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Muster</title>
    <link rel="stylesheet" href="${asset(`${bundle}.css`)}">
  </head>
  <body>
    <div id="root"></div>
    <script id="start" type="application/json">${JSON.stringify(start).replaceAll('<', '\\u003c')}</script>
    <script nonce="${nonce}" src="${asset(`${bundle}.js`)}"></script>
  </body>
</html>`;
}
