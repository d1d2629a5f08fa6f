const NAME_WORDS = 5;
const NAME_LENGTH = 40;
const SLUG_LENGTH = 40;

const clip = (text: string, length: number) => [...text].slice(0, length).join('');

/** The first few words of a prompt, in any script; empty if it has none. */
export function nameFromPrompt(prompt: string): string {
  const line = clip(prompt.trim().split('\n')[0] ?? '', 200);
  const words = [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(line)]
    .filter((part) => part.isWordLike)
    .slice(0, NAME_WORDS);
  const last = words.at(-1);
  if (!last) return '';

  const name = clip(line.slice(words[0]?.index, last.index + last.segment.length), NAME_LENGTH);
  return name.replace(/^./u, (first) => first.toUpperCase()).trim();
}

/** A name that is safe as part of a branch and of a folder, on a disk that ignores case too. */
export function slugOf(name: string): string {
  const words = name
    .normalize('NFC')
    .toLowerCase()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  return clip(words?.join('-') ?? 'agent', SLUG_LENGTH).replace(/-$/, '');
}

export const branchFor = (name: string) => `muster/${slugOf(name)}`;
