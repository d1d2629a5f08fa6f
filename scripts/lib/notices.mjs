import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { root } from './tools.mjs';

const LEGAL_FILE = /^(licen[cs]e|copying|notice|copyrightnotice|third-?party)/i;

/** The files that ship beside the bundles, by the package that each is copied from. */
const COPIED = {
  '@vscode/codicons':
    'dist/codicon.ttf is the Codicons font by Microsoft Corporation (https://github.com/microsoft/vscode-codicons), unchanged, under the Creative Commons Attribution 4.0 International licence (https://creativecommons.org/licenses/by/4.0/).',
  'fs-native-extensions': 'dist/lock holds its native code, unchanged.',
  'sql.js':
    'dist/sql-wasm.wasm is its build of SQLite, unchanged. SQLite itself is in the public domain (https://sqlite.org/copyright.html).',
};

const read = (...path) =>
  readFileSync(resolve(root, ...path), 'utf8')
    .replaceAll('\r\n', '\n')
    .trim();

const legalTextsIn = (folder) =>
  (existsSync(resolve(root, folder)) ? readdirSync(resolve(root, folder)) : [])
    .filter((file) => LEGAL_FILE.test(file))
    .map((file) => read(folder, file));

/** The files of which esbuild put any code into a bundle. */
const bundledFiles = (metafiles) =>
  metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .flatMap(([path, { bytesInOutput }]) => (bytesInOutput > 0 ? path : []));

const packageOf = (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];

/** A package may be a bundle itself, as the MCP server is. Only comments in its code then say of what. */
function builtInto(files) {
  const marks = files.flatMap((file) => [
    ...read(file).matchAll(/^\/\/#region .*\.pnpm\/(@?[^@]+)@([\d.]+)/gm),
  ]);
  const versions = new Map(marks.map(([, name, version]) => [name.replace('+', '/'), version]));
  return [...versions].flatMap(([name, version]) => [
    `It includes ${name} ${version} (https://www.npmjs.com/package/${name}).`,
    ...legalTextsIn(`node_modules/${name}`),
  ]);
}

function noticeOf(folder, files) {
  const { name, version, license, author } = JSON.parse(read(folder, 'package.json'));
  const texts = legalTextsIn(folder);
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, but names no licence.`);

  const credit = author && `By ${author.name ?? author}.`;
  const terms = texts.length > 0 ? texts : [credit, `Its terms: https://spdx.org/licenses/${license}.html`];
  const title = `${name} ${version} (${license ?? 'see below'})`;
  return [title, COPIED[name], ...terms, ...builtInto(files.filter((file) => /\.[cm]?js$/.test(file)))]
    .filter(Boolean)
    .join('\n\n');
}

/** The licences of all that the package holds of other people's work. */
export function listNotices(metafiles) {
  const files = [...new Set(bundledFiles(metafiles))].filter(packageOf);
  const notices = [...new Set(files.map(packageOf))].map((folder) =>
    noticeOf(
      folder,
      files.filter((file) => packageOf(file) === folder),
    ),
  );
  const parts = ['Muster includes the following work of others.', ...new Set(notices.sort())];
  return `${parts.join(`\n\n${'='.repeat(80)}\n`)}\n`;
}
