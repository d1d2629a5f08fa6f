import { applyPatch, createPatch, parsePatch, reversePatch } from 'diff';

/** A diff takes time with the square of this, so a larger change is kept as "all out, all in". */
const MOST_EDITS = 500;

/** Line ends at the very end are left out of the comparison: they are no change that anyone means. */
const asLines = (text: string) => (text.trimEnd() ? `${text.trimEnd()}\n` : '');

export function patchOf(before: string, after: string): string {
  const [old, fresh] = [asLines(before), asLines(after)];
  const patch = createPatch('memory.md', old, fresh, '', '', { context: 1, maxEditLength: MOST_EDITS });
  if (patch !== undefined) return patch;

  const marked = (sign: string, text: string) =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => sign + line);
  const [removed, added] = [marked('-', old), marked('+', fresh)];
  const range = ({ length }: string[]) => `${Math.min(length, 1)},${length}`;
  return [`@@ -${range(removed)} +${range(added)} @@`, ...removed, ...added, ''].join('\n');
}

/** The memory without this change, unless those lines have changed again. */
export function withoutPatch(memory: string, patchText: string): string | false {
  const [patch] = parsePatch(patchText);
  return patch?.hunks.length ? applyPatch(asLines(memory), reversePatch(patch)) : false;
}
