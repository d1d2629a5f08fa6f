import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './tools.mjs';

const folder = join(root, 'l10n');

export const languages = readdirSync(folder, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

/** A language's messages, from all its parts, as `[key, message]` pairs. */
export const messagesOf = (language) =>
  readdirSync(join(folder, language))
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => Object.entries(JSON.parse(readFileSync(join(folder, language, name), 'utf8'))));
