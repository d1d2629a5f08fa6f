import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { actions } from '../../src/protocol/actions';
import { pages, spansIn } from './pages';

/** As GitHub and VS Code make them. */
const anchorsOf = ({ tokens }) =>
  tokens
    .filter((_, index) => tokens[index - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );

/** The code in the first column of each table that is headed "Action". */
function actionsListedIn({ tokens }) {
  let heading;
  const cells = tokens.filter(({ content }, index) => {
    if (tokens[index - 2]?.type !== 'tr_open') return false;
    if (tokens[index - 1].type === 'th_open') heading = content;
    return heading === 'Action';
  });
  return spansIn(cells, 'code_inline').map(({ content }) => content);
}

describe('the manual', () => {
  it('has no link to a file or a heading that is not there', () => {
    const links = pages.flatMap(({ path, tokens }) =>
      [...spansIn(tokens, 'link_open'), ...spansIn(tokens, 'image')]
        .map((span) => ({ from: path, to: span.attrGet('href') ?? span.attrGet('src') }))
        .filter(({ to }) => !/^\w+:/.test(to)),
    );
    function resolves({ from, to }) {
      const [file, anchor] = decodeURI(to).split('#');
      const path = file ? posix.join(posix.dirname(from), file) : from;
      const page = pages.find((each) => each.path === path);
      return page && anchor ? anchorsOf(page).includes(anchor) : existsSync(join(root, path));
    }

    assert.ok(links.length > 0);
    assert.deepEqual(
      links.filter((link) => !resolves(link)),
      [],
    );
  });

  it('lists every action, and only those that exist', () => {
    assert.deepEqual([...new Set(pages.flatMap(actionsListedIn))].sort(), Object.keys(actions).sort());
  });
});
