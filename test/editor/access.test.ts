import assert from 'node:assert/strict';
import { languages } from '../../scripts/lib/catalogues.mjs';
import { clippedIn, violationsIn } from './support/audit';
import { startEditor } from './support/editor';
import { dress, lookAtWelcome, THEMES, walk } from './support/screens';
import { stage } from './support/stage';

describe('every screen', () => {
  it('satisfies axe-core in each theme, and clips nothing when narrow in each language', async () => {
    const editor = await startEditor({ settings: { 'muster.notifications': false } });
    const { window } = editor;
    const problems = [];
    const check =
      (dressed, withAxe) =>
      async ({ name, frame, resize }) => {
        const found = withAxe ? await violationsIn(frame) : [];
        await resize('narrow');
        found.push(...(await clippedIn(frame)));
        problems.push(...found.map((problem) => `${dressed} ${name}: ${problem}`));
      };

    const themes = Object.keys(THEMES);
    for (const theme of themes) {
      await dress(window, { theme, language: 'en' });
      await lookAtWelcome(window, check(`en ${theme}`, true));
    }

    // A language takes a walk of its own anyway, so the first few each bring a theme along.
    const staged = await stage(editor);
    for (const [index, language] of [...new Set(['en', 'ar', ...languages])].entries()) {
      const theme = themes[index] ?? themes.at(-1);
      await dress(window, { theme, language });
      await walk(window, staged, language, check(`${language} ${theme}`, index < themes.length));
    }
    assert.deepEqual(problems, []);
  }).timeout(900_000);
});
