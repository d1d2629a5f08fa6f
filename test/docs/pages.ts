import { readdirSync } from 'node:fs';
import markdownIt from 'markdown-it';
import { root } from '../../scripts/lib/tools.mjs';
import { read } from '../support/scratch';

const paths = [...readdirSync(root), ...readdirSync(`${root}/docs`).map((name) => `docs/${name}`)];

/** Every page of the manual, parsed. */
export const pages = paths
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({ path, tokens: markdownIt().parse(read(root, path), {}) }));

/** The code blocks with one of these language tags. */
export const blocksIn = (...languages) =>
  pages.flatMap(({ path, tokens }) =>
    tokens
      .filter(({ type, info }) => type === 'fence' && languages.includes(info.trim()))
      .map(({ content, map }) => ({ place: `${path}:${map[0] + 1}`, code: content })),
  );

/** The spans of this type, such as `code_inline`, in these tokens. */
export const spansIn = (tokens, type) =>
  tokens.flatMap(({ children }) => children ?? []).filter((span) => span.type === type);
