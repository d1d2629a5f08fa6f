import { readFile, realpath } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import type { Gemini } from './mod-api';

const NEEDED: (keyof Gemini)[] = [
  'Config',
  'GeminiClient',
  'TRUSTED_MCP_SERVER_PRIORITY',
  'uiTelemetryService',
  'parseAndFormatApiError',
  'registerCleanup',
  'require_jsx_runtime',
];

/** The CLI's main module, if this process runs it. Its launcher, and a wrapper such as npx, do not. */
export async function findMainModule(): Promise<URL | undefined> {
  if (!process.env.GEMINI_CLI_NO_RELAUNCH || !process.argv[1]) return undefined;

  const entry = pathToFileURL(await realpath(process.argv[1]));
  const name = /import\("(\.\/gemini-\w+\.js)"\)/.exec(await readFile(entry, 'utf8'))?.[1];
  return name ? new URL(name, entry) : undefined;
}

/** Loads the chunks that the CLI is about to load. Their names change with every build. */
export async function loadBundle(main: URL): Promise<Gemini> {
  const exported: Partial<Gemini> = {};
  for (const [name] of (await readFile(main, 'utf8')).matchAll(/(?<=from ")\.\/chunk-\w+\.js/g)) {
    Object.assign(exported, await import(new URL(name, main).href));
  }

  const missing = NEEDED.filter((name) => exported[name] === undefined);
  if (missing.length > 0) throw new Error(`This Gemini CLI has no ${missing.join(', ')}.`);
  return exported as Gemini;
}
