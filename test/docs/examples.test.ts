import assert from 'node:assert/strict';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { parse } from 'jsonc-parser';
import ts from 'typescript';
import * as z from 'zod';
import manifest from '../../package.json';
import { declareApi } from '../../scripts/lib/api-types';
import { root } from '../../scripts/lib/tools.mjs';
import { Schedule } from '../../src/protocol/routines';
import { profileNames, resolveProfile } from '../../src/providers/profiles';
import { scratchFolder, write } from '../support/scratch';
import { toyProfile } from '../support/toy';
import { createWorld } from '../support/world';
import { blocksIn, pages, spansIn } from './pages';

/** An API example uses `muster`, and may take that and `vscode` as given. `/code/shop` is a repository. */
const examples = blocksIn('ts', 'typescript', 'js', 'javascript').filter(({ code }) =>
  /\bmuster\./.test(code),
);

function typeErrorsIn(files) {
  const folder = scratchFolder();
  write(folder, { ...files, 'muster.d.ts': declareApi() });
  const tsconfig = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile).config;
  const { options } = ts.convertCompilerOptionsFromJson(tsconfig.compilerOptions, root);
  const roots = [...Object.keys(files), 'muster.d.ts'].map((name) => join(folder, name));
  const program = ts.createProgram(roots, {
    ...options,
    ...{ types: ['node', 'vscode'], typeRoots: [join(root, 'node_modules/@types')], skipLibCheck: false },
  });

  return roots
    .map((path) => program.getSourceFile(path))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .map(
      ({ file, messageText }) => `${file.fileName}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
    );
}

/** The engine, with a CLI that needs no account behind each built-in profile. */
async function startMuster() {
  const world = createWorld();
  for (const name of profileNames({})) world.profiles[name] = { ...toyProfile, jobArgs: ['--eval', ''] };
  const { engine } = await world.openWindow();
  const onDidChange = (listener) => ({ dispose: engine.onChange(listener) });
  return { repo: world.repo, muster: { call: engine.call, onDidChange } };
}

describe('the API’s declaration file', () => {
  it('imports nothing, and gives each action the types that its handler has', () => {
    assert.doesNotMatch(declareApi(), /^import|import\(|<reference/m);
    const protocol = (file) => JSON.stringify(join(root, 'src/protocol', file));
    const comparison = `
      import type { InputOf, ResultOf } from ${protocol('action')};
      import type { Actions } from ${protocol('actions')};
      import type { Actions as Shipped } from './muster';
      type Same<A, B> = [A, B] extends [B, A] ? true : false;
      type Differing = {
        [Name in keyof Actions]: Same<
          { input: InputOf<Actions[Name]>; result: ResultOf<Actions[Name]> }, Shipped[Name]
        > extends true ? never : Name
      }[keyof Actions];
      export const none = (name: Differing): never => name;`;
    assert.deepEqual(typeErrorsIn({ 'comparison.ts': comparison }), []);
  });

  it('lets every example compile, and no misspelt action or field', () => {
    const misuses = [
      "muster.call('agents.make', { name: 'Scout' });",
      "muster.call('agents.create', { title: 'Scout' });",
      "(await muster.call('agents.get', { id: '' })).title;",
    ];
    const files = examples.map(({ place, code }) => [
      `${place.replace(/\W/g, '-')}.ts`,
      `${code}\nexport {};`,
    ]);
    const errors = typeErrorsIn({
      ...Object.fromEntries(files),
      'misuses.ts': `${misuses.map((line) => `// @ts-expect-error\n${line}`).join('\n')}\nexport {};`,
      'given.d.ts': `declare const muster: import('./muster').MusterApi, vscode: typeof import('vscode');`,
    });
    assert.ok(examples.length > 0);
    assert.deepEqual(errors, []);
  });
});

describe('an example in the manual', () => {
  const AsyncFunction = (async () => {}).constructor;

  for (const { place, code } of examples) {
    it(`runs against the engine: ${place}`, async () => {
      const { repo, muster } = await startMuster();
      const getExtension = (id) =>
        id === `${manifest.publisher}.${manifest.name}` ? { activate: async () => muster } : undefined;
      const body = transformSync(code.replaceAll('/code/shop', repo), { loader: 'ts' }).code;
      const run = AsyncFunction('vscode', 'muster', 'console', `{${body.replace(/^import .*/gm, '')}}`);
      await run({ extensions: { getExtension } }, muster, { log() {} });
    });
  }

  for (const { place, code } of blocksIn('json', 'jsonc')) {
    it(`is accepted by its parser: ${place}`, async () => {
      const errors = [];
      // Settings are shown without the braces of their file.
      const value = parse(/^\s*(\/\/.*\s*)*"/.test(code) ? `{${code}}` : code, errors);
      assert.deepEqual(errors, []);

      if (value.format !== undefined) {
        const { repo, muster } = await startMuster();
        await muster.call('tasks.import', { file: value, cwd: repo });
      }
      const settings = Object.assign(
        {},
        ...[manifest.contributes.configuration].flat().map((each) => each.properties),
      );
      for (const key of Object.keys(value).filter((each) => each.startsWith('muster.'))) {
        assert.ok(settings[key], `${key} is a setting`);
        z.fromJSONSchema(settings[key]).parse(value[key]);
      }
      const profiles = value['muster.profiles'] ?? {};
      for (const name of Object.keys(profiles)) resolveProfile(profiles, name);
    });
  }

  it('is accepted by its parser: each schedule', () => {
    const spans = pages.flatMap(({ tokens }) => spansIn(tokens, 'code_inline'));
    const schedules = spans.filter(({ content }) => /^\{ "(at|everySeconds|cron)":/.test(content));
    assert.ok(schedules.length > 0);
    for (const { content } of schedules) Schedule.parse(JSON.parse(content));
  });
});
