import assert from 'node:assert/strict';
import { excerptOf } from '../../src/webview/format';

describe('a reply in the sidebar', () => {
  it('loses the signs of headings, fences, bold and code', () => {
    assert.equal(
      excerptOf('## Done\n```js\nrun()\n```\nI changed **the `title`** of `a.md`.'),
      'Done\n\nrun()\n\nI changed the title of a.md.',
    );
  });

  it('keeps stars within code, and signs that pair with nothing', () => {
    assert.equal(excerptOf('Match `**/a/**` for #12, as 2 ** 3'), 'Match **/a/** for #12, as 2 ** 3');
  });
});
