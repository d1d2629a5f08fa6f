import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './tools.mjs';

/** Only there do the tests use code-server. Elsewhere the extension host is desktop VS Code's. */
export const hasCodeServer = process.platform === 'linux';

const FIT = {
  linux: { fits: () => true },
  darwin: {
    why: 'they need /proc, setsid, git-lfs, or file names that are not UTF-8',
    fits: (file) =>
      !/^(faults\/(?!parsers)|jobs\/|agents\/delete\.|providers\/codex\/(job|terminal)|worktrees\/(property|git-runner|lfs))/.test(
        file,
      ),
  },
  win32: {
    why: 'they need a POSIX shell, signals or file modes',
    fits: (file) =>
      /^(locale\/|dashboards\/|gateway\/|routines\/|work\/|storage\/store\.|processes\/platforms|providers\/bridge|tasks\/file)/.test(
        file,
      ),
  },
};

const testsIn = (folder) =>
  readdirSync(join(root, 'test', folder), { recursive: true })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`);

/** The engine's test files that can run on a system, and those that cannot. */
export function engineTests(platform = process.platform) {
  const { fits, why } = FIT[platform] ?? FIT.darwin;
  const all = readdirSync(join(root, 'test'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name !== 'editor' && entry.name !== 'clis')
    .flatMap(({ name }) => testsIn(name))
    .sort();
  const paths = (files) => files.map((file) => `test/${file}`);
  return { files: paths(all.filter(fits)), leftOut: paths(all.filter((file) => !fits(file))), why };
}
