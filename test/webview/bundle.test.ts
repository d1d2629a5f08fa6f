import assert from 'node:assert/strict';
import * as esbuild from 'esbuild';
import { root } from '../../scripts/lib/tools.mjs';

describe('the sidebar’s bundle', () => {
  it('holds none of the large libraries that only pages use', async () => {
    const { metafile } = await esbuild.build({
      ...{ absWorkingDir: root, entryPoints: ['src/webview/sidebar-main.tsx'], external: ['*.css'] },
      ...{ bundle: true, write: false, metafile: true },
    });
    const large = /node_modules\/(zod|uplot|@dagrejs|markdown-it|diff)\//;
    assert.deepEqual(
      Object.keys(metafile.inputs).filter((path) => large.test(path)),
      [],
    );
  });
});
