const NAME_LENGTH = 32;
const SLUG_LENGTH = 40;
/** Windows lets no file or folder have these names. */
const DEVICE = /^(con|prn|aux|nul|(com|lpt)[\d¹²³])$/;

const clip = (text: string, length: number) => [...text].slice(0, length).join('');

/** The first few words of a prompt, in any script; empty if it has none. */
export function nameFromPrompt(prompt: string): string {
  const line = clip(prompt.trim().split('\n')[0] ?? '', 200);
  const all = [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(line)].filter(
    (part) => part.isWordLike,
  );
  const end = (all[0]?.index ?? 0) + NAME_LENGTH;
  const words = all.filter(({ index, segment }, position) => position === 0 || index + segment.length <= end);

  // A name that was cut short should not end on "to the".
  while (words.length > 1 && words.length < all.length && /^[a-z]{1,3}$/.test(words.at(-1)?.segment ?? ''))
    words.pop();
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
  return clip(words?.join('-') ?? 'agent', SLUG_LENGTH)
    .replace(/-$/, '')
    .replace(DEVICE, '$&-1');
}

export const branchFor = (name: string) => `muster/${slugOf(name)}`;
