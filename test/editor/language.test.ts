import assert from 'node:assert/strict';
import { join } from 'node:path';
import { write } from '../support/scratch';
import { startEditor } from './support/editor';

/** The least that the editor takes for a language pack: it translates none of the editor's own text. */
function setDisplayLanguage(profile, locale) {
  const extensions = [{ extensionIdentifier: { id: 'muster-tests.pack' }, version: '0.0.0' }];
  const pack = {
    hash: 'empty',
    label: locale,
    extensions,
    translations: { vscode: join(profile, 'pack.json') },
  };
  write(profile, {
    'pack.json': JSON.stringify({ contents: {} }),
    'languagepacks.json': JSON.stringify({ [locale]: pack }),
    'User/argv.json': JSON.stringify({ locale }),
  });
}

/** Where a piece of an element's text is drawn, from the left. */
const leftEdgeOf = (locator, piece) =>
  locator.evaluate((element, piece) => {
    const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    const range = new Range();
    range.setStart(text, text.data.indexOf(piece));
    range.setEnd(text, text.data.indexOf(piece) + piece.length);
    return range.getBoundingClientRect().left;
  }, piece);

describe('languages', () => {
  it('speaks the language of muster.language, or else the editor’s', async () => {
    const { window, profile } = await startEditor({ rigs: [], settings: { 'muster.language': 'ar' } });
    await assert.rejects(window.create({ name: 7 }), { code: 'invalid', message: /name.*يجب أن يكون نصًا/ });

    // The editor is English, so it lays a notification out left to right.
    await window.probe('setting', 'muster.language', 'auto');
    const message = window.toast('Muster').locator('.notification-list-item-message');
    await message.waitFor();
    await window.screenshot('language-arabic');
    const [first] = (await message.textContent()).match(/\p{sc=Arabic}+/u);
    assert.ok(
      (await leftEdgeOf(message, first)) > (await leftEdgeOf(message, 'Muster')),
      'starts at the right',
    );

    setDisplayLanguage(profile, 'zh-tw');
    await window.reload();
    await assert.rejects(window.create({ name: 7 }), { code: 'invalid', message: 'name：必須是文字' });
    await window.palette('Muster: 顯示代理程式');
    await window.sidebar.getByText('關閉代理程式絕不會遺失工作').waitFor();
    await window.screenshot('language-chinese');
  });
});
