// Takes the README's picture, and every screen wide and narrow, into test-results/screens/.
// Run it after `npm run package`, with: node --require tsx/cjs scripts/screenshots.ts [language:theme …]
import { shows, startEditor } from '../test/editor/support/editor';
import { dress, lookAtWelcome, walk } from '../test/editor/support/screens';
import { stage } from '../test/editor/support/stage';
import { cleanUp, onFailure } from '../test/support/scratch';

const wanted =
  process.argv.length > 2 ? process.argv.slice(2) : ['en:light', 'en:dark', 'ar:light', 'ar:dark'];

async function main() {
  const editor = await startEditor({ settings: { 'muster.notifications': false } });
  const { window } = editor;
  const shoot =
    (prefix) =>
    async ({ name, frame, resize }) => {
      for (const size of ['wide', 'narrow']) {
        await resize(size);
        const path = `test-results/screens/${prefix}-${size}-${name}.png`;
        await window.page.screenshot({ path, clip: await frame.owner().boundingBox() });
      }
    };

  await dress(window, { language: 'en', theme: 'dark' });
  await lookAtWelcome(window, shoot('en-dark'));
  const staged = await stage(editor, async ({ id }) => {
    await window.probe('command', 'muster.openAgent', { agentIds: [id] });
    await window.view.getByRole('button', { name: 'files changed' }).waitFor();
    await window.probe('command', 'muster.showTerminal', { agentIds: [id] });
    await shows(window.terminal, 'The cookie was set');
    await window.page.screenshot({ path: 'media/screenshot.png' });
  });

  for (const [language, theme] of wanted.map((pair) => pair.split(':'))) {
    await dress(window, { language, theme });
    await walk(window, staged, language, shoot(`${language}-${theme}`));
  }
}

void main()
  .catch((error) => {
    process.exitCode = 1;
    return Promise.all([console.error(error), ...onFailure.map((capture) => capture('screenshots'))]);
  })
  .then(cleanUp)
  .then(() => process.exit());
