import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { bundleExtension } from './bundle.mjs';
import { root } from './tools.mjs';

export const vsixPath = join(root, 'muster.vsix');

export async function packageExtension() {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  await bundleExtension();
  await createVSIX({
    cwd: root,
    packagePath: vsixPath,
    // Everything is bundled.
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
    skipLicense: true,
  });
}
