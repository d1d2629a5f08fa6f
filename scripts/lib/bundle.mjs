import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { languages, messagesOf } from './catalogues.mjs';
import { root } from './tools.mjs';

const dist = join(root, 'dist');
const LOCK_PLATFORMS = ['darwin', 'linux', 'win32'].flatMap((os) => [`${os}-x64`, `${os}-arm64`]);

/** The lock's native code cannot be bundled, so the bundle loads the copy beside it. */
const prebuiltLock = {
  name: 'prebuilt-lock',
  setup(build) {
    build.onLoad({ filter: /fs-native-extensions.binding\.js$/ }, () => ({
      contents: `module.exports = require(require('node:path').join(
        __dirname, 'lock', process.platform + '-' + process.arch, 'fs-native-extensions.node'));`,
    }));
  },
};

/** A provider's `mod.ts` runs inside its CLI, or in a process that the CLI starts. */
function bridges() {
  const providers = join(root, 'src', 'providers');
  const withMod = readdirSync(providers).filter((name) => existsSync(join(providers, name, 'mod.ts')));
  return Object.fromEntries(withMod.map((name) => [`${name}-mod`, join(providers, name, 'mod.ts')]));
}

/** Builds all that runs without the editor. */
export async function bundleEngine() {
  await Promise.all([
    bundle({
      platform: 'node',
      entryPoints: {
        'snapshot-worker': 'src/storage/snapshot-worker.ts',
        'dataset-worker': 'src/dashboards/worker.ts',
        'git-runner': 'src/worktrees/git-runner.ts',
        'job-runner': 'src/jobs/runner.ts',
        'mcp-server': 'src/gateway/mcp-server.ts',
      },
    }),
    // Claude Code reads a mod's calls from its source, so these keep their names.
    bundle({
      platform: 'node',
      format: 'esm',
      minify: false,
      entryPoints: bridges(),
      outExtension: { '.js': '.mjs' },
    }),
  ]);
  cpSync(join(root, 'node_modules/sql.js/dist/sql-wasm.wasm'), join(dist, 'sql-wasm.wasm'));
}

export async function bundleExtension() {
  await Promise.all([
    bundleEngine(),
    bundle({
      platform: 'node',
      entryPoints: { extension: 'src/extension/activate.ts' },
      external: ['vscode'],
      mainFields: ['module', 'main'],
      plugins: [prebuiltLock],
    }),
    bundle({
      entryPoints: { sidebar: 'src/webview/sidebar-main.tsx', page: 'src/webview/page-main.tsx' },
      loader: { '.ttf': 'file' },
      assetNames: '[name]',
    }),
  ]);

  mkdirSync(join(dist, 'l10n'), { recursive: true });
  for (const language of languages) {
    const catalogue = JSON.stringify(Object.fromEntries(messagesOf(language)));
    writeFileSync(join(dist, 'l10n', `${language}.json`), catalogue);
  }

  mkdirSync(join(dist, 'lock'), { recursive: true });
  for (const platform of LOCK_PLATFORMS) {
    const prebuilt = join(root, 'node_modules/fs-native-extensions/prebuilds', platform);
    cpSync(prebuilt, join(dist, 'lock', platform), {
      recursive: true,
      filter: (path) => !path.endsWith('.bare'),
    });
  }
}

/** What each bundle so far was made of. */
export const metafiles = [];

async function bundle(options) {
  const common = { absWorkingDir: root, outdir: dist, bundle: true, minify: true, target: 'es2023' };
  if (process.argv.includes('--debug')) Object.assign(common, { minify: false, sourcemap: true });
  const { metafile } = await esbuild.build({ ...common, metafile: true, logLevel: 'warning', ...options });
  metafiles.push(metafile);
}
