import assert from 'node:assert/strict';
import { listFiles, PackageManager } from '@vscode/vsce';
import manifest from '../../package.json';
import { declareApi } from '../../scripts/lib/api-types';
import { root } from '../../scripts/lib/tools.mjs';
import { read } from '../support/scratch';

describe('the package', () => {
  it('holds the licence, the changelog, the notices and the API’s types', async () => {
    const files = await listFiles({ cwd: root, packageManager: PackageManager.None });
    for (const file of ['LICENSE', 'CHANGELOG.md', 'dist/ThirdPartyNotices.txt', 'dist/muster.d.ts'])
      assert.ok(files.includes(file), file);
    assert.equal(read(root, 'dist/muster.d.ts'), declareApi());
    assert.match(read(root, 'CHANGELOG.md'), new RegExp(`^## ${manifest.version}$`, 'm'));
  });

  it('gives notice of each dependency and of theirs, credits the font, and names no tool', () => {
    const notices = read(root, 'dist/ThirdPartyNotices.txt');
    const named = [...notices.matchAll(/^={80}\n(\S+) \d/gm)].map(([, name]) => name);
    const missing = [...Object.keys(manifest.dependencies), 'linkify-it'].filter(
      (name) => !named.includes(name),
    );
    assert.deepEqual(missing, []);
    assert.deepEqual(
      named.filter((name) => name in manifest.devDependencies),
      [],
    );
    assert.match(notices, /It includes ajv /);
    assert.match(notices, /codicon\.ttf .* by Microsoft .* Creative Commons Attribution 4\.0/);
  });
});
