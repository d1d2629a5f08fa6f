import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { english } from '../../l10n/en';
import { languages, messagesOf } from '../../scripts/lib/catalogues.mjs';
import { root } from '../../scripts/lib/tools.mjs';
import { LANGUAGES } from '../../src/locale/languages';
import { read } from '../support/scratch';
import * as check from './comparisons';
import { assertNone } from './none';

const pairsOf = (language) => (languages.includes(language) ? messagesOf(language) : []);

function manifestOf(language) {
  const name = language === 'en' ? 'package.nls.json' : `package.nls.${language.toLowerCase()}.json`;
  return existsSync(join(root, name)) ? JSON.parse(read(root, name)) : {};
}

describe('the catalogues', () => {
  it('are those of the languages that the setting offers', () => {
    const { configuration } = JSON.parse(read(root, 'package.json')).contributes;
    const settings = Object.assign({}, ...[configuration].flat().map(({ properties }) => properties));
    assert.deepEqual(settings['muster.language'].enum.toSorted(), ['auto', ...LANGUAGES].sort());
    assert.deepEqual(languages.toSorted(), LANGUAGES.toSorted());
  });

  it('have a message for each one that the manifest names, and no other', () => {
    const named = [...read(root, 'package.json').matchAll(/"%(.+?)%"/g)].map(([, key]) => [key, key]);
    const sides = { english: Object.fromEntries(named), translated: manifestOf('en') };
    assertNone([...check.missingKeys(sides), ...check.spareKeys(sides)]);
  });

  for (const language of LANGUAGES) {
    describe(language, () => {
      const catalogue = { language, english, translated: Object.fromEntries(pairsOf(language)) };
      const manifest = {
        language,
        english: manifestOf('en'),
        translated: manifestOf(language),
        isIcu: false,
      };
      const inBoth = (find) => () =>
        assertNone([...find(catalogue), ...find(manifest).map((fault) => `manifest: ${fault}`)]);

      it('lacks no key', inBoth(check.missingKeys));
      it('has no spare key', inBoth(check.spareKeys));
      it('holds no key twice', () => {
        const keys = pairsOf(language).map(([key]) => key);
        assertNone(keys.filter((key, index) => keys.indexOf(key) !== index));
      });
      it('holds only messages that parse', () => assertNone(check.unparsed(catalogue)));
      it('has every form of each plural', () => assertNone(check.incompletePlurals(catalogue)));
      if (language === 'en') return;

      it('keeps placeholders and select cases', () => assertNone(check.changedPlaceholders(catalogue)));
      it('keeps command links, codicons and code', inBoth(check.changedMachinery));
      it('leaves nothing in English', inBoth(check.leftInEnglish));
    });
  }
});

describe('the checks on a catalogue', () => {
  const files = '{n, plural, one {# file} other {# files}}';
  const kind = '{kind, select, goal {Goal} other {Fact}}';
  const arabic = '{n, plural, =0 {لا ملف} one {ملف} two {ملفان} few {# ملفات} many {# ملفًا} other {# ملف}}';
  const link = '$(add) [New](command:muster.newAgent)';

  // The check, the language, the English, a translation that is right, and one that is wrong.
  const cases = [
    [check.missingKeys, 'es', 'Save', 'Guardar', undefined],
    [check.missingKeys, 'es', 'Save', 'Guardar', ' '],
    [check.spareKeys, 'es', undefined, undefined, 'Guardar'],
    [check.unparsed, 'es', 'Hi {name}', 'Hola {name}', 'Hola {name'],
    [check.changedPlaceholders, 'es', 'Hi {name}', 'Hola {name}', 'Hola {nombre}'],
    [check.changedPlaceholders, 'es', 'Hi {name}', 'Hola {name}', "Hola '{name}'"],
    [check.changedPlaceholders, 'ja', files, '{n} 個', '{n, plural, other {ファイル}}'],
    [check.changedPlaceholders, 'ar', '{n} files', arabic, 'ملفات'],
    [
      check.changedPlaceholders,
      'es',
      '{n, number, ::currency/USD}',
      '{n, number, ::currency/USD}',
      '{n, number}',
    ],
    [
      check.changedPlaceholders,
      'es',
      kind,
      '{kind, select, goal {Meta} other {Hecho}}',
      '{kind, select, meta {Meta} other {Hecho}}',
    ],
    [check.incompletePlurals, 'ar', files, arabic, arabic.replace('two {ملفان} ', '')],
    [check.incompletePlurals, 'en', files, files, '{n, plural, other {# files}}'],
    [check.changedMachinery, 'es', link, link.replace('New', 'Nuevo'), link.replace('newAgent', 'nuevo')],
    [check.changedMachinery, 'es', link, link.replace('New', 'Nuevo'), link.replace('add', 'añadir')],
    [check.leftInEnglish, 'ja', 'Save', '保存', 'Save'],
    [
      check.leftInEnglish,
      'ja',
      'path: {path} is a link',
      'path: {path} はリンクです',
      'path: {path} is a link。',
    ],
    [
      check.leftInEnglish,
      'es',
      kind,
      '{kind, select, goal {Meta} other {Hecho}}',
      '{kind, select, goal {Meta} other {Fact}}',
    ],
  ];

  for (const [find, language, original, right, wrong] of cases) {
    it(`name the key of ${JSON.stringify(wrong)} in ${language}`, () => {
      const holding = (message) => (message === undefined ? {} : { 'a.key': message });
      const faultsOf = (message) =>
        find({ language, english: holding(original), translated: holding(message) });
      assert.deepEqual(faultsOf(right), []);
      assert.match(faultsOf(wrong).join(), /^a\.key/);
    });
  }
});
