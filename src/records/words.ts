/** Search ignores case, width, and the accents and vowel marks of the scripts from Latin to Arabic. */
export const fold = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/(?=\p{Mn})[\u02ff-\u06ff]/gu, '')
    .normalize('NFC')
    .toLowerCase();

const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => `\\p{Script_Extensions=${script}}`)
  .join('');
const LETTER = '[\\p{L}\\p{M}\\p{N}]';
const RUNS = new RegExp(`((?:(?=[${UNSPACED}])${LETTER})+)|(?:(?![${UNSPACED}])${LETTER})+`, 'gu');
const LONGEST_WORD = 48;

export const isUnspaced = (word: string) => new RegExp(`^[${UNSPACED}]`, 'u').test(word);

/**
 * Splits text for the index. Scripts without spaces become overlapping pairs of characters, since
 * SQLite's tokenizers find no word inside them. `forIndex` adds each run's last character by itself.
 */
export function wordsOf(text: string, forIndex: boolean): string[] {
  const words = new Set<string>();
  for (const [run, unspaced] of fold(text).matchAll(RUNS)) {
    if (!unspaced) {
      words.add(run.slice(0, LONGEST_WORD).toWellFormed());
      continue;
    }
    const characters = [...run];
    const count = forIndex ? characters.length : Math.max(characters.length - 1, 1);
    for (let at = 0; at < count; at += 1) words.add(characters.slice(at, at + 2).join(''));
  }
  return [...words];
}
