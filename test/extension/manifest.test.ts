import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/lib/tools.mjs';
import { AgentCommand, ContextKey, SetupCommand, WindowCommand } from '../../src/protocol/view';
import { providers } from '../../src/providers';
import { read } from '../support/scratch';

const { contributes, icon } = JSON.parse(read(root, 'package.json'));
const declared = contributes.commands.map(({ command }) => command);
const entries = [...Object.values(contributes.menus).flat(), ...contributes.keybindings];
const { steps } = contributes.walkthroughs[0];
const idsIn = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, id]) => id))].sort();

describe('the manifest', () => {
  it('declares every command of the protocol', () => {
    const names = [AgentCommand, WindowCommand, SetupCommand].flatMap(({ options }) => options);
    assert.deepEqual(
      names.filter((name) => !declared.includes(`muster.${name}`)),
      [],
    );
  });

  it('names only declared commands in its menus, keys and texts', () => {
    const linked = idsIn(read(root, 'package.nls.json'), /\(command:(muster\.\w+)/g);
    const named = [...entries.map(({ command }) => command), ...linked];
    assert.deepEqual(
      named.filter((id) => !declared.includes(id)),
      [],
    );
  });

  it('asks for exactly the context keys that Muster sets', () => {
    const clauses = [...entries.map(({ when }) => when), ...steps.flatMap((step) => step.completionEvents)];
    assert.deepEqual(idsIn(clauses.join(' '), /(?<!== )muster\.(\w+)/g), [...ContextKey.options].sort());
  });

  it('offers every provider in the setting', () => {
    const { provider } =
      contributes.configuration.properties['muster.profiles'].additionalProperties.properties;
    assert.deepEqual(
      provider.enum,
      providers.map(({ id }) => id),
    );
  });

  it('has an icon, and pictures that take the theme’s colours and need no translation', () => {
    assert.ok(existsSync(join(root, icon)));
    for (const { media } of steps) assert.doesNotMatch(read(root, media.svg), /<text|="#/, media.svg);
  });

  it('binds only chords, which a terminal lets through, and none with Alt, which AltGr would press', () => {
    for (const { key, mac } of contributes.keybindings) {
      for (const keys of [key, mac]) assert.match(keys, /^ctrl\+(cmd\+)?[a-z] [a-z]$/);
    }
  });
});
