import assert from 'node:assert/strict';
import * as z from 'zod';
import { english } from '../../l10n/en';
import { messagesOf } from '../../scripts/lib/catalogues.mjs';
import { createTranslator, describeFailure } from '../../src/locale/translator';
import { filledText, NewId, paging } from '../../src/protocol/action';
import { parseInput } from '../../src/protocol/dispatch';
import { Schedule } from '../../src/protocol/routines';
import { toolsOf } from '../support/tools';
import { createWorld } from '../support/world';

const translatorOf = (language) =>
  createTranslator(language, Object.fromEntries(messagesOf(language)), { english, inEditor: true });

const say = (language, message, params?, options?) =>
  createTranslator(language, { message }, options)('message', params);

/** Shows the isolates: left to right, right to left, by the first letter, and the end of one. */
const visible = (text) =>
  text.replace(/[\u2066-\u2069]/g, (mark) => ['L<', 'R<', 'F<', '>'][mark.charCodeAt(0) - 0x2066]);

describe('the translator', () => {
  it('writes lists and numbers as the language does, and leaves a port ungrouped', () => {
    const params = { names: ['a', 'b', 'c'], size: 12345.5, port: 41000, share: 0.5 };
    const message = '{names} | {size, number} | {port} | {share}';
    assert.equal(say('en', message, params), 'a, b, c | 12,345.5 | 41000 | 0.5');
    assert.equal(say('es', message, params), 'a, b y c | 12.345,5 | 41000 | 0,5');
    assert.equal(say('zh-CN', '{names}', params), 'a、b、c');
  });

  it('refuses to leave out a value', () => {
    assert.throws(() => say('en', 'Hello {name}', {}), /name/);
  });

  describe('in Arabic', () => {
    const arabic = (...args) => visible(say('ar', ...args));

    it('keeps a path left to right, and lets a name choose', () => {
      assert.equal(
        arabic('{name} في {path}.', { name: 'Ada (2)', path: '/ملف/a/' }),
        'F<Ada (2)> في L</ملف/a/>.',
      );
      assert.equal(arabic('{files}', { files: ['.env', 'b/'] }), 'L<.env> وL<b/>');
    });

    it('gives a select and a plural the value as it is, even one that is shown too', () => {
      const message =
        '{kind, select, goal {هدف {kind}} other {غيره}} {n, plural, two {اثنان {name}} other {#}}';
      assert.equal(arabic(message, { kind: 'goal', n: 2, name: 'Bo' }), 'هدف F<goal> اثنان F<Bo>');
    });

    it('keeps code in the wording whole, and a command with its argument', () => {
      assert.equal(arabic('في .gitignore و $PORT و Muster.'), 'في L<.gitignore> و L<$PORT> و Muster.');
      assert.equal(
        arabic('بالأمر npm i -g {package}، ثم', { package: '@a/b' }),
        'بالأمر L<npm i -g L<@a/b>>، ثم',
      );
    });

    it('lets no value end its isolate early, or leave one open', () => {
      assert.equal(arabic('{name} انتهى', { name: 'a\u2069\u202eb\u2067c' }), 'F<a\u202ebR<c>> انتهى');
    });

    it('gives a sentence its direction in the editor, and marks nothing that is meant for a file', () => {
      const t = createTranslator('ar', { message: '{name} انتهى.' }, { inEditor: true });
      assert.equal(visible(t('message', { name: 'Ada' })), 'R<F<Ada> انتهى.>');
      assert.equal(t.unmarked('message', { name: 'Ada' }), 'Ada انتهى.');
    });
  });
});

describe('bad input', () => {
  function refusal(language, schema, value) {
    try {
      parseInput(z.strictObject({ it: schema }), { it: value });
    } catch (error) {
      return describeFailure(translatorOf(language), error).message;
    }
  }

  const Shape = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('a') }),
    z.object({ kind: z.literal('b') }),
  ]);
  const cases = [
    [z.string(), undefined, 'it: is required'],
    [z.string(), 1, 'it: must be text'],
    [z.int(), 1.5, 'it: must be a whole number'],
    [z.record(z.string(), z.string()), [], 'it: must be an object'],
    [z.string().min(1), '', 'it: must not be empty'],
    [filledText(2000), 'x'.repeat(2001), 'it: must have at most 2,000 characters'],
    [filledText(9), ' ', 'it: must not be blank'],
    [filledText(9), 'a\0', 'it: must not contain a NUL character'],
    [z.array(z.int()).min(2), [1], 'it: must have at least 2 items'],
    [paging.limit, 0, 'it: must be at least 1'],
    [z.number().positive(), 0, 'it: must be more than 0'],
    [paging.cursor, 'x', 'it: must be the “next” of an earlier page'],
    [NewId, '../x', 'it: must be a UUID'],
    [z.enum(['a', 'b']), 'c', 'it: must be one of: a, b'],
    [Shape, { kind: 'c' }, 'it.kind: must be one of: a, b'],
    [z.strictObject({}), { a: 1, b: 2 }, 'it: has no such field: a, b'],
    [Schedule, {}, `it: ${english['problem.schedule']}`],
    [z.union([z.string(), z.null()]), 1, 'it: is not valid'],
  ];

  it('is refused with the field and what is wrong with it', () => {
    for (const [schema, value, message] of cases) assert.equal(refusal('en', schema, value), message);
  });

  it('is refused in the user’s language', () => {
    for (const [schema, value] of cases)
      assert.match(refusal('zh-TW', schema, value), /^it(\.kind)?：\p{sc=Han}/u);
  });
});

describe('an engine in Arabic', () => {
  it('keeps marks out of names, and speaks English to agents', async () => {
    const window = await createWorld().openWindow({ t: translatorOf('ar') });
    const { name } = await window.call('agents.propose', {});
    assert.match(name, /^\p{sc=Arabic}+ \p{N}$/u);

    const tools = await toolsOf(await window.start({ name }));
    await assert.rejects(
      tools.call('send_message', { to: 'Nobody', text: 'Hello' }),
      /there is no colleague “Nobody”/,
    );
    await assert.rejects(tools.call('send_message', { to: 'Nobody', text: ' ' }), /must not be blank/);
  });
});
