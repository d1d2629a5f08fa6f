import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { IntlMessageFormat } from 'intl-messageformat';
import { english } from '../../l10n/en';
import { root } from '../../scripts/lib/tools.mjs';
import { read } from '../support/scratch';

const source = readdirSync(join(root, 'src'), { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => read(root, 'src', path))
  .join('\n');

describe('the catalogue', () => {
  it('holds only messages that parse', () => {
    for (const [key, message] of Object.entries(english)) {
      assert.doesNotThrow(() => new IntlMessageFormat(message, 'en', undefined, { ignoreTag: true }), key);
    }
  });

  it('holds no key twice', () => {
    const parts = readdirSync(join(root, 'l10n/en')).filter((name) => name.endsWith('.json'));
    const keys = parts.flatMap((name) => Object.keys(JSON.parse(read(root, 'l10n/en', name))));
    assert.deepEqual(keys.sort(), Object.keys(english).sort());
  });

  it('holds no key that the source never uses', () => {
    // A key may be written with its last part, or its first, filled in.
    const spellings = (key) => [
      `'${key}'`,
      `\`${key.replace(/[^.]+$/, '')}\${`,
      `}${key.replace(/^[^.]+/, '')}\``,
    ];
    const isUsed = (key) => spellings(key).some((spelling) => source.includes(spelling));
    assert.deepEqual(
      Object.keys(english).filter((key) => !isUsed(key)),
      [],
    );
  });

  it('has a message for each one that the manifest names, and no other', () => {
    const named = new Set([...read(root, 'package.json').matchAll(/"%(.+?)%"/g)].map(([, key]) => key));
    assert.deepEqual([...named].sort(), Object.keys(JSON.parse(read(root, 'package.nls.json'))).sort());
  });
});
