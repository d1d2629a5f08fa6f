import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { providers } from '../../src/providers';
import { read } from '../support/scratch';
import { createWorld, t } from '../support/world';

describe('a CLI', () => {
  it('that is missing or too old gets a message that says what to do', async () => {
    const { openWindow, profiles, folder, pty } = createWorld();
    const window = await openWindow();
    const command = join(folder, 'codex');
    profiles.codex = { command };
    const message = () => window.create({ profile: 'codex' }).catch(({ key, params }) => t(key, params));

    assert.match(await message(), /was not found\. Install it with npm install -g @openai\/codex/);
    writeFileSync(command, '#!/bin/sh\necho codex-cli 0.99.0\n', { mode: 0o755 });
    assert.match(await message(), /0\.99\.0 is too old.*npm install -g @openai\/codex/);
    assert.deepEqual(pty.pids(), []);
  });

  it('has the abilities that the manual’s table gives it', () => {
    const rows = read(root, 'docs/clis.md')
      .split('\n')
      .map((line) =>
        line
          .split('|')
          .slice(1, -1)
          .map((cell) => cell.trim()),
      );
    const row = (label) =>
      rows
        .find(([first]) => first === label)
        .slice(1)
        .map((cell) => cell.startsWith('yes'));

    assert.deepEqual(
      row('Steer a running turn'),
      providers.map(({ abilities }) => abilities.steer),
    );
    assert.deepEqual(
      row('Answer approvals from Muster'),
      providers.map(({ abilities }) => abilities.approvals),
    );
    assert.deepEqual(
      row('A job waits for approval'),
      providers.map(({ abilities }) => abilities.jobApprovals),
    );
    assert.deepEqual(
      row('Reports cost'),
      providers.map(({ abilities }) => abilities.cost),
    );
    assert.deepEqual(
      row('Resumes in another folder'),
      providers.map((provider) => !provider.tiesConversationToFolder),
    );
  });
});
