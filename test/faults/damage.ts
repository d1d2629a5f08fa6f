// Purely random input is refused at its first byte, so these start from good input and spoil a little of it.
import fc from 'fast-check';

export const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;

/** Stands for a value that is too deep for `JSON.stringify` to write. */
const DEEP = 'deeply nested';

const ODD = [
  ...[null, true, '', '\0', '--help', '\ud800', 'x'.repeat(300), DEEP],
  ...[-1, 0.5, 1e300, 2 ** 53, [], {}, [null], { toString: 1 }, JSON.parse('{"__proto__":{"type":1}}')],
];

function replace(value, [step, ...path], other) {
  const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return other;
  const key = keys[step % keys.length];
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: replace(value[key], path, other),
  });
}

/** A value with one part, at any depth, left out or replaced. */
export const mutated = (values) =>
  fc
    .tuple(
      values,
      fc.array(fc.noBias(fc.nat(59)), { minLength: 1, maxLength: 12 }),
      fc.oneof({ weight: 4, arbitrary: fc.constantFrom(undefined, ...ODD) }, fc.jsonValue()),
    )
    .map(([value, path, other]) => replace(value, path, other));

/** A text's bytes, cut short anywhere, or with stretches of them replaced. */
export function damaged(texts) {
  const place = fc.noBias(fc.nat(9999));
  const marks = fc.string({ unit: fc.constantFrom(...',;\t|"\'\n\r\0 019-./:%$()=é') });
  const splices = fc.array(fc.tuple(place, fc.nat(3), fc.oneof(marks, marks, fc.uint8Array())), {
    maxLength: 3,
  });

  return fc.tuple(texts, splices, fc.option(place, { freq: 2 })).map(([text, changes, end]) => {
    let bytes = Buffer.from(text);
    for (const [where, length, put] of changes) {
      const at = where % (bytes.length + 1);
      bytes = Buffer.concat([bytes.subarray(0, at), Buffer.from(put), bytes.subarray(at + length)]);
    }
    return end === null ? bytes : bytes.subarray(0, end % (bytes.length + 1));
  });
}

/** These values as lines of JSON, spoilt in their values or in their bytes. */
export function jsonLinesLike(values) {
  const textOf = (lines) =>
    lines
      .map((line) => JSON.stringify(line))
      .join('\n')
      .replaceAll(`"${DEEP}"`, nested(20_000));
  const changed = mutated(fc.constant(values)).map((lines) => Buffer.from(textOf(lines)));
  return fc.oneof(changed, changed, damaged(fc.constant(textOf(values))));
}
