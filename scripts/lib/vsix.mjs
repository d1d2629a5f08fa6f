import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { require as requireTypeScript } from 'tsx/cjs/api';
import { bundleExtension, metafiles } from './bundle.mjs';
import { listNotices } from './notices.mjs';
import { root } from './tools.mjs';

const dist = join(root, 'dist');

export const vsixPath = join(root, 'muster.vsix');

export async function packageExtension() {
  rmSync(dist, { recursive: true, force: true });
  await bundleExtension();

  const { declareApi } = requireTypeScript('./api-types.ts', import.meta.url);
  writeFileSync(join(dist, 'muster.d.ts'), declareApi());
  writeFileSync(join(dist, 'ThirdPartyNotices.txt'), listNotices(metafiles));

  await createVSIX({
    cwd: root,
    packagePath: vsixPath,
    // Everything is bundled.
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
}
