// Runs suite.ts with mocha inside the real extension host, through @vscode/test-electron.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { hasCodeServer } from '../../../scripts/lib/suites.mjs';
import { root } from '../../../scripts/lib/tools.mjs';
import { runOnDesktop } from './desktop';

async function main() {
  const suite = join(root, 'test-results', 'host-suite.cjs');
  await build({
    entryPoints: [join(root, 'test/editor/host/suite.ts')],
    outfile: suite,
    bundle: true,
    platform: 'node',
    packages: 'external',
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(join(root, 'scripts/lib/tools.mjs'))) },
  });

  if (!hasCodeServer) return runOnDesktop(suite);
  await runTests({
    vscodeExecutablePath: join(root, 'test/editor/host/code.sh'),
    extensionDevelopmentPath: root,
    extensionTestsPath: suite,
  });
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
