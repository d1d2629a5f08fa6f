import assert from 'node:assert/strict';
import { english } from '../../l10n/en';
import { findBypasses } from './bypasses';
import { assertNone } from './none';
import { loadSource, unusedKeys } from './source';

/** English that is meant to be there: a file, and how the string starts. */
const MEANT = [
  // Commands, and part of a branch's name.
  ['src/extension/run-project.ts', 'npm run dev'],
  ['src/extension/setup-commands.ts', 'npm install -g'],
  ['src/protocol/naming.ts', 'agent'],
  // Printed by Gemini CLI's own process, which has no catalogue.
  ['src/providers/gemini/bundle.ts', ''],
  // Details of a fault in the store, which are quoted as SQLite's own are.
  ['src/storage/worker.ts', 'a worker exited'],
  ['src/storage/snapshot-worker.ts', 'a foreign key of'],
  // Only a mistake in Muster's own code causes these.
  ['src/storage/replica.ts', 'a foreign key is broken'],
  ['src/storage/store.ts', 'a transaction must not await'],
];

describe('the source', () => {
  let source;
  before(() => {
    source = loadSource();
  });
  after(() => {
    source = undefined;
  });

  it('uses every key of the catalogue', () => assertNone(unusedKeys(source, Object.keys(english))));

  it('shows no string that bypasses the catalogue', () => {
    const isMeant = ({ path, text }) =>
      MEANT.some(([file, start]) => path === file && text.startsWith(start));
    const bypasses = findBypasses(source).filter((bypass) => !isMeant(bypass));
    assertNone(bypasses.map(({ path, line, text }) => `${path}:${line} ${text}`));
  });
});

describe('the checks on the source', () => {
  it('find a key that only a comment names, or that the type of its last part rules out', () => {
    const sample = loadSource({
      'src/sample.ts': `
        declare function t(key: 'a.named' | 'a.noted' | 'state.on' | 'state.off' | 'state.gone'): string;
        export const words = (state: 'on' | 'off') => t('a.named') + t(\`state.\${state}\`); // 'a.noted'`,
    });
    const keys = ['a.named', 'a.noted', 'state.on', 'state.off', 'state.gone'];
    assert.deepEqual(unusedKeys(sample, keys), ['a.noted', 'state.gone']);
  });

  it('find each way around the catalogue, and nothing else', () => {
    const samples = {
      'src/webview/sample.tsx': `
        const NAMES = { on: 'BadTable' };
        export const View = ({ state }) => (
          <p class="muted small" title="BadTitle" aria-label={state ? t('a.b') : 'BadLabel'}>
            BadText
            <Field kind="plain" placeholder={\`BadTemplate \${state}\`} hint="BadHint for you" />
            {state === 'idle' && 'BadChild'} · {NAMES[state]} {t('a.b', { kind: 'line' })}
          </p>
        );`,
      'src/extension/sample.ts': `
        const plain = (text) => text.trim();
        const ask = (title) => window.showInputBox({ title, validateInput: (text) => (text ? null : 'BadCheck') });
        const button = 'BadButton';
        ask('BadInput');
        window.showWarningMessage(plain('BadMessage'), { modal: true, detail: 'BadDetail' }, button);
        window.showQuickPick(['BadPick', { label: \`$(play) \${t('a.b')}\`, description: 'BadRow' }]);
        window.withProgress({ title: 'BadProgress' }, (progress) => progress.report({ message: 'BadStep' }));
        window.setStatusBarMessage('BadStatus');
        item.tooltip = t('a.b') + ' BadTooltip';
        item.name = 'Muster';
        export const start = () => log.info('this is for the log');`,
      'src/work/sample.ts': `
        const reason = 'BadReason in a row';
        tx.update('turns', id, { state: 'failed', reason });
        sendTurn(tx, { text: 'A prompt is for an agent.' });
        t('a.b', { name: 'BadValue in words' });
        export const errors = [new Error('BadError'), new MusterError('invalid', 'a.b', { why: 'BadCause in words' })];`,
      'src/protocol/sample.ts': `export const Name = z.string().min(1, 'BadSchema in words').describe('For an agent');`,
    };

    const found = findBypasses(loadSource(samples)).map(({ text }) => text.split(' ')[0]);
    assert.deepEqual(
      found.sort(),
      Object.values(samples)
        .join()
        .match(/Bad\w+/g)
        .sort(),
    );
  });
});
