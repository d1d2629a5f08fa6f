/** Lowest first. A folder may import only from the layers before its own. */
const LAYERS = [
  ['protocol'],
  ['locale', 'storage', 'processes', 'respawn'],
  ['gateway', 'worktrees'],
  ['providers'],
  ['records'],
  ['work'],
  ['agents'],
  ['team'],
  ['jobs', 'routines', 'dashboards'],
  ['tasks', 'changes'],
  ['tools'],
  ['engine'],
  ['extension'],
];

const folders = (names) => `^src/(${names.join('|')})/`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const onlyIn = (library, path) =>
  forbid(
    `only-one-place-imports-${library}`,
    { pathNot: path },
    { path: `(^|node_modules/)${library}(/|$)` },
  );

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    forbid(
      'every-folder-has-a-layer',
      { path: '^src/', pathNot: folders([...LAYERS.flat(), 'webview']) },
      {},
    ),
    ...LAYERS.flatMap((layer, index) =>
      layer.map((folder) =>
        forbid(
          `${folder}-imports-only-lower-layers`,
          { path: folders([folder]) },
          { path: '^src/', pathNot: folders([folder, ...LAYERS.slice(0, index).flat()]) },
        ),
      ),
    ),
    forbid(
      'protocol-imports-only-zod',
      { path: '^src/protocol/' },
      { pathNot: '^src/protocol/|^l10n/|node_modules/zod/' },
    ),
    forbid(
      'respawn-knows-only-what-it-is-handed',
      { path: '^src/respawn/' },
      { pathNot: '^src/(respawn|protocol)/' },
    ),
    forbid(
      'webview-knows-only-protocol',
      { path: '^src/webview/' },
      { path: '^src/', pathNot: folders(['webview', 'protocol', 'locale']) },
    ),
    forbid('webview-has-no-node', { path: '^src/(webview|locale)/' }, { dependencyTypes: ['core'] }),
    onlyIn('vscode', '^src/extension/'),
    onlyIn('simple-git', '^src/worktrees/run-git.ts$'),
    onlyIn('sql.js', '^src/storage/sqlite.ts$'),
    onlyIn('fs-native-extensions', '^src/storage/lock.ts$'),
    onlyIn('@vscode/webview-ui-toolkit', '^src/webview/parts/controls.tsx$'),
  ],
  options: {
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'default'] },
  },
};
