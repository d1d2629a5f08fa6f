import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { root } from '../../../scripts/lib/tools.mjs';
import { cleanUp, read } from '../../support/scratch';
import { createMachine } from '../support/machine';
import { argumentsProfile } from './profiles';

/** Runs the suite in a desktop VS Code that is downloaded for it, with a profile of its own. */
export async function runOnDesktop(extensionTestsPath) {
  // The editor inherits this environment, in which a key or an address would change whom a CLI calls.
  for (const name of Object.keys(process.env))
    if (/^(ANTHROPIC|CLAUDE|ELECTRON_RUN_AS_NODE|VSCODE_)/i.test(name)) delete process.env[name];

  try {
    const { repo, profile, folder } = await createMachine({ profiles: { arguments: argumentsProfile } });
    await runTests({
      // The server tests a recent version, so this is the oldest that the manifest allows.
      version: JSON.parse(read(root, 'package.json')).engines.vscode.replace('^', ''),
      extensionDevelopmentPath: root,
      extensionTestsPath,
      cachePath: join(root, 'node_modules', '.cache', 'vscode'),
      launchArgs: [repo, `--user-data-dir=${profile}`, `--extensions-dir=${join(folder, 'extensions')}`],
    });
  } finally {
    await cleanUp();
  }
}
