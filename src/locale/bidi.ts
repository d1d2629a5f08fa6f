// Unicode's isolates: text between one of the first three and the last is laid out by itself.
const [LEFT_TO_RIGHT, RIGHT_TO_LEFT, BY_FIRST_LETTER, END] = ['\u2066', '\u2067', '\u2068', '\u2069'];
const ISOLATES = /[\u2066-\u2069]/g;

/** Placeholders for what reads left to right even when its first letter is Arabic. */
const CODE = new Set([
  ...['path', 'folder', 'file', 'files', 'backup', 'keptIn'],
  ...['branch', 'base', 'remote', 'command', 'package', 'option', 'variable', 'field'],
]);

const WORD = String.raw`[-.$]?[A-Za-z](?:[\w./-]*\w)?`;
const LATIN_WORDS = new RegExp(String.raw`(?<!\w)${WORD}(?: ${WORD})*( $)?`, 'g');

export type Slot = { name: string; text: string };

/** Others' text may end an isolate that it never began, or leave one open. */
function balanced(text: string): string {
  let open = 0;
  const kept = text.replace(ISOLATES, (mark) => {
    if (mark === END && open === 0) return '';
    open += mark === END ? -1 : 1;
    return mark;
  });
  return kept + END.repeat(open);
}

export function isolate(name: string, text: string): string {
  return text && (CODE.has(name) ? LEFT_TO_RIGHT : BY_FIRST_LETTER) + balanced(text) + END;
}

/**
 * Joins a right-to-left message. Code in its own wording would otherwise lose its first sign to the far
 * side (`.csv`, `-c`), and a command would trade places with its argument (`npm install -g {package}`).
 */
export function joinRightToLeft(parts: (string | Slot)[]): string {
  let inCommand = false;

  const joined = parts.map((part, index) => {
    if (typeof part !== 'string') {
      const text = inCommand ? part.text + END : part.text;
      inCommand = false;
      return text;
    }
    const next = parts[index + 1];
    return part.replace(LATIN_WORDS, (words, lastSpace = '') => {
      inCommand = lastSpace !== '' && typeof next === 'object' && CODE.has(next.name);
      if (inCommand) return LEFT_TO_RIGHT + words;
      return /^\w/.test(words) ? words : LEFT_TO_RIGHT + words.trimEnd() + END + lastSpace;
    });
  });
  return joined.join('');
}

export const asRightToLeft = (sentence: string) => RIGHT_TO_LEFT + sentence + END;
