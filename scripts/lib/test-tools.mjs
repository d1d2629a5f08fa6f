import { hasCodeServer } from './suites.mjs';
import { clis, installPackages } from './tools.mjs';

/** Installs all that the tests and benchmarks run, and packages the extension for them. */
export async function prepareTestTools() {
  installPackages();
  installPackages(clis);
  if (hasCodeServer) {
    (await import('./code-server.mjs')).installCodeServer();
    (await import('./conda.mjs')).gitLfs.install();
    (await import('./chromium.mjs')).installChromium();
  }
  await (await import('./vsix.mjs')).packageExtension();
}
