import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkSetup } from '../../src/engine/checkup';
import { MusterError } from '../../src/protocol/errors';
import { createWorld, t } from '../support/world';

/** A machine whose PATH holds only the programs that a test puts there. */
function createChecked() {
  const world = createWorld();
  const bin = join(world.folder, 'bin');
  mkdirSync(bin);
  const profiles = {};
  const host = {
    env: { PATH: bin },
    home: () => world.home,
    profiles: () => profiles,
  };
  const health = async () => (await world.openWindow({ folders: [] })).engine.backups.health();

  async function check(more = {}) {
    const { PATH } = process.env;
    process.env.PATH = bin;
    const checkup = await checkSetup({ host, storage: world.storage, t, health, ...more }).finally(() => {
      process.env.PATH = PATH;
    });
    return Object.fromEntries(
      Object.values(checkup)
        .flat()
        .map((finding) => [finding.subject, finding]),
    );
  }
  const install = (name, script) => writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { ...world, bin, profiles, check, install };
}

function expectFinding({ state, text }, expected, pattern) {
  assert.equal(state, expected, text);
  assert.match(text, pattern);
}

describe('Check Setup', () => {
  it('says what a bare machine lacks, and offers each CLI', async () => {
    const found = await createChecked().check();
    expectFinding(found.git, 'problem', /git was not found/);
    expectFinding(found['No CLI found'], 'problem', /Install any/);
    expectFinding(found.codex, 'absent', /Not installed/);
    assert.deepEqual(found.codex.remedies, [{ kind: 'install', provider: 'codex' }]);
    expectFinding(found.Store, 'good', /Intact and writable/);
  });

  it('holds versions against the oldest that work, by number', async () => {
    const { check, install, bin } = createChecked();
    install('git', 'echo git version 2.9.5');
    install('claude', 'echo "2.1.9 (Claude Code)"');
    install('codex', 'echo codex-cli 0.1000.0');
    install('gemini', 'exit 1');

    const found = await check();
    expectFinding(found.git, 'problem', /2\.9\.5 is too old.*2\.38/);
    expectFinding(found.claude, 'problem', /2\.1\.9 is too old/);
    expectFinding(found.codex, 'good', /0\.1000\.0/);
    expectFinding(found.gemini, 'problem', /did not tell its version/);
    assert.equal(found.codex.path, join(bin, 'codex'));
    assert.equal(found['No CLI found'], undefined);

    install('git', 'echo git version 2.38.0.windows.1');
    expectFinding((await check()).git, 'good', /2\.38\.0/);
  });

  it('names what is wrong with each profile, and never starts a custom CLI', async () => {
    const { check, install, profiles, bin } = createChecked();
    install('mine', `: > '${bin}/started'`);
    Object.assign(profiles, {
      mine: { command: 'mine' },
      typo: { command: 'mine', args: '--fast' },
      lost: { command: '/nowhere/cli' },
      claude: { args: ['--model', 'opus'] },
    });

    const found = await check();
    expectFinding(found.mine, 'good', /custom/);
    expectFinding(found.typo, 'problem', /wrong at args/);
    expectFinding(found.lost, 'problem', /nowhere\/cli” was not found/);
    expectFinding(found.claude, 'problem', /Not installed/);
    assert.deepEqual(readdirSync(bin), ['mine']);
  });

  it('finds damage on disk that the open window has not met, which that window then mends', async () => {
    const { check, openWindow, storage } = createChecked();
    const damage = [];
    const window = await openWindow({ onDamage: ({ whole }) => damage.push(whole) });
    const { health } = window.engine.backups;
    await window.close(await window.start());
    expectFinding((await check({ health })).Store, 'good', /Intact and writable, 0\.\d+ MB/);

    const store = join(storage, 'store');
    const journal = join(
      store,
      readdirSync(store).find((name) => name.includes('journal')),
    );
    writeFileSync(journal, readFileSync(journal).fill('x', 100, 104), { flag: 'r+' });

    const { Store } = await check({ health });
    expectFinding(Store, 'problem', /damaged: .*checksum/);
    assert.deepEqual([Store.remedies, damage], [[{ kind: 'restore' }], [true]]);
    expectFinding((await check({ health })).Store, 'good', /Intact/);
  });

  it('reports folders that cannot be written, and a store that did not open', async () => {
    const { check } = createChecked();
    const health = () => Promise.reject(new MusterError('storage-failed', 'store.locked'));
    expectFinding((await check({ health })).Store, 'problem', /reload the window.*held Muster’s store/);

    const blocked = createChecked();
    for (const path of [blocked.storage, blocked.home]) writeFileSync(path, '');
    const found = await blocked.check();
    expectFinding(found.Store, 'problem', /cannot be read or written: ENOTDIR/);
    expectFinding(found['Agents’ files'], 'problem', /cannot be read or written/);
  });
});
