import { join, relative } from 'node:path';
import ts from 'typescript';
import { root } from '../../scripts/lib/tools.mjs';

const parsed = new Map();

/** Muster's source as the compiler sees it, or only the `samples`, as if they were files in it. */
export function loadSource(samples?: Record<string, string>) {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const pathOf = (name) => relative(root, name).replaceAll('\\', '/');

  const host = ts.createCompilerHost(options, true);
  const { getSourceFile } = host;
  host.getSourceFile = (name, version) => {
    const sample = samples?.[pathOf(name)];
    if (sample !== undefined) return ts.createSourceFile(name, sample, version, true);
    if (!parsed.has(name)) parsed.set(name, getSourceFile(name, version));
    return parsed.get(name);
  };

  const roots = samples ? Object.keys(samples).map((path) => join(root, path)) : fileNames;
  const program = ts.createProgram(roots, options, host);

  const nodes = [];
  function collect(node) {
    nodes.push(node);
    ts.forEachChild(node, collect);
  }
  for (const name of roots) collect(program.getSourceFile(name));

  return {
    nodes,
    checker: program.getTypeChecker(),
    pathOf: (node) => pathOf(node.getSourceFile().fileName),
  };
}

/** The keys that no string in the source names. A key that is put together counts for what its type allows. */
export function unusedKeys({ nodes, checker }, keys) {
  const strings = nodes.filter((node) => ts.isStringLiteralLike(node) && !ts.isLiteralTypeNode(node.parent));
  const named = new Set(strings.map(({ text }) => text));
  const patterns = [];

  for (const template of nodes.filter(ts.isTemplateExpression)) {
    const pieces = [template.head, ...template.templateSpans.map(({ literal }) => literal)].map(
      ({ text }) => text,
    );
    if (!/^[\w*]+\.[\w*]+$/.test(pieces.join('*')) || !/\w/.test(pieces.join(''))) continue;

    const type = checker.getTypeAtLocation(template);
    const choices = type.isUnion() ? type.types : [type];
    if (choices.every((choice) => choice.isStringLiteral()))
      for (const { value } of choices) named.add(value);
    else if (ts.isAsExpression(template.parent))
      patterns.push(new RegExp(`^${pieces.join('\\w+').replace('.', '\\.')}$`));
  }

  return keys.filter((key) => !named.has(key) && !patterns.some((pattern) => pattern.test(key)));
}
