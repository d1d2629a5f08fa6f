// Writes the API's declaration file from the protocol's schemas, so that its users need no zod.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import * as z from 'zod';
import { actions } from '../../src/protocol/actions';

type Side = 'input' | 'output';

const source = join(__dirname, '..', '..', 'src');

/** The records and enums that the protocol exports, by the names that it gives them. */
const names = new Map<z.ZodType, string>();
for (const file of readdirSync(join(source, 'protocol'))) {
  for (const [name, value] of Object.entries(require(join(source, 'protocol', file)))) {
    const isRecord = [z.ZodObject, z.ZodEnum, z.ZodUnion].some((kind) => value instanceof kind);
    if (isRecord && ![...names.values()].includes(name)) names.set(value as z.ZodType, name);
  }
}

const indent = (text: string) => text.replace(/^/gm, '  ');
const block = (lines: string[]) => `{\n${indent(lines.join('\n'))}\n}`;
const literals = (values: unknown[]) => values.map((value) => JSON.stringify(value)).join(' | ');

function printObject({ shape, def }: z.ZodObject, side: Side, used: Set<z.ZodType>): string {
  const fields = Object.entries<z.ZodType>(shape).flatMap(([key, field]) => {
    const optional = (side === 'input' ? field._zod.optin : field._zod.optout) !== undefined;
    const line = `${key}${optional ? '?' : ''}: ${print(field, side, used)};`;
    return field.description ? [`/** ${field.description} */`, line] : [line];
  });
  if (def.catchall instanceof z.ZodUnknown) fields.push('[key: string]: unknown;');
  return fields.length > 0 ? block(fields) : 'Record<string, never>';
}

function spellOut(schema: z.ZodType, side: Side, used: Set<z.ZodType>): string {
  const inner = (part: unknown) => print(part as z.ZodType, side, used);

  if (schema instanceof z.ZodObject) return printObject(schema, side, used);
  if (schema instanceof z.ZodArray) return `Array<${inner(schema.element)}>`;
  if (schema instanceof z.ZodTuple) return `[${schema.def.items.map(inner).join(', ')}]`;
  if (schema instanceof z.ZodRecord) return `Record<${inner(schema.keyType)}, ${inner(schema.valueType)}>`;
  if (schema instanceof z.ZodUnion) return schema.options.map(inner).join(' | ');
  if (schema instanceof z.ZodEnum) return literals(schema.options);
  if (schema instanceof z.ZodLiteral) return literals([...schema.values]);
  if (schema instanceof z.ZodNullable) return `${inner(schema.unwrap())} | null`;
  if (schema instanceof z.ZodPipe) return inner(side === 'input' ? schema.in : schema.out);
  if ('innerType' in schema.def) return inner(schema.def.innerType);

  const { type } = schema.def;
  if (['string', 'number', 'boolean', 'null', 'void', 'unknown'].includes(type)) return type;
  throw new Error(`The API's declaration file has no spelling for a schema of the type ${type}.`);
}

/** A name stands for what Muster returns, so an input has it only if no default makes the two differ. */
function print(schema: z.ZodType, side: Side, used: Set<z.ZodType>): string {
  const name = names.get(schema);
  if (!name || spellOut(schema, side, new Set()) !== spellOut(schema, 'output', new Set()))
    return spellOut(schema, side, used);
  used.add(schema);
  return name;
}

/** Types that have no schema, as their source has them. */
function copy(path: string, ...wanted: string[]): string[] {
  const file = ts.createSourceFile(path, readFileSync(join(source, path), 'utf8'), ts.ScriptTarget.Latest);
  return file.statements
    .filter((statement) => ts.isTypeAliasDeclaration(statement) && wanted.includes(statement.name.text))
    .map((statement) => statement.getFullText(file).trim());
}

export function declareApi(): string {
  const used = new Set<z.ZodType>();
  const rows = Object.entries(actions).map(([name, { input, result }]) => {
    const sides = [`input: ${print(input, 'input', used)};`, `result: ${print(result, 'output', used)};`];
    return `"${name}": ${block(sides)};`;
  });

  // The set grows while it is walked, as one record names another.
  const records: string[] = [];
  for (const schema of used)
    records.push(`export type ${names.get(schema)} = ${spellOut(schema, 'output', used)};`);

  const parts = [
    '// The API of the Muster extension. This file is generated, and may be copied under the MIT licence.',
    ...copy('extension/api.ts', 'MusterApi', 'Disposable'),
    ...copy('protocol/errors.ts', 'ErrorCode', 'Failure'),
    `export type Actions = ${block(rows)};`,
    "export type InputOf<Action extends { input: unknown }> = Action['input'];",
    "export type ResultOf<Action extends { result: unknown }> = Action['result'];",
    ...records.sort(),
  ];
  return `${parts.join('\n\n')}\n`;
}
