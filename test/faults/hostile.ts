import fc from 'fast-check';

/** Pieces that a page, a terminal, a shell, git or SQL would act on. Those that run anything create `canary`. */
export const piecesFor = (canary) => [
  ...['<b>bold</b>', '</script>', '&amp;', '[run](command:muster.showLog)', '![x](x.png)', '**bold**', '$x$'],
  ...['$(zap)', '{name}', '{sessionId}', '$&', '%s', '__proto__'],
  ...['\x1b[2J', '\x1b]0;title\x07', '\x1b[201~', '\x9b201~', '\r', '\n', '\t', '\x03', '\x7f'],
  ...["'", '"', '`', '\\', `$(touch ${canary})`, `'; touch ${canary}; '`, `"; touch ${canary}; "`],
  ...['-', '--', '-f', `--output=${canary}`, '@{-1}', ':(glob)*', '^{tree}'],
  ...['/', '../', '..\\', 'C:\\', '.git', '~'],
  ...["'); DROP TABLE agents; --", "' OR '1'='1", '%', '_', '?1', '*', ' OR ', ' NEAR/2 ', 'words:', '('],
  ...['\u202e', '\u2028', '\u200b', '😀', 'é'],
];

/** Texts of at most 200 characters, which between them begin with every piece, and then with random ones. */
export function hostileTexts(canary, count, seed) {
  const pieces = piecesFor(canary);
  const tails = fc.sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }), {
    seed,
    numRuns: count,
  });
  return tails.map((tail, index) =>
    [pieces[(index + seed) % pieces.length], 'word', ...tail]
      .join('')
      .slice(0, 199)
      .toWellFormed()
      .concat('z'),
  );
}
