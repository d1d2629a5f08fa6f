import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import {
  installExtension,
  QUIET_SETTINGS,
  startCodeServer,
  writeSettings,
} from '../../../scripts/lib/code-server.mjs';
import { root } from '../../../scripts/lib/tools.mjs';
import { claudeRig } from '../../providers/claude/rig';
import { startModel } from '../../support/model';
import { afterTest, makeRepository, scratchFolder, write } from '../../support/scratch';
import { toyProfile } from '../../support/toy';
import { endAgentsOf } from '../../support/world';

let installed;

/** The packaged extension, installed as a user would, once for all tests. */
export function installedExtensions() {
  if (!installed) {
    const folder = mkdtempSync(join(tmpdir(), 'muster-extensions-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    installed = join(folder, 'extensions');
    cpSync(join(root, 'test/editor/probe'), join(installed, 'muster-tests.probe-0.0.0'), { recursive: true });
    installExtension({ profile: join(folder, 'profile'), extensions: installed }, join(root, 'muster.vsix'));
  }
  return installed;
}

/** A user's machine: a home, a repository, the scripted model, and an editor profile with these CLIs. */
export async function createMachine({
  rigs = [claudeRig],
  settings = {},
  profiles = {},
  loginPath = [],
} = {}) {
  const folder = scratchFolder();
  const [userHome, home, profile, probes, temp] = ['user', 'muster', 'profile', 'probes', 'tmp'].map((name) =>
    join(folder, name),
  );
  for (const path of [userHome, probes, temp]) mkdirSync(path);
  const repo = makeRepository(join(folder, 'shop'));

  const model = await startModel();
  afterTest(model.stop);
  afterTest(() => endAgentsOf(home));

  // The editor takes its PATH from a login shell, and no CLI that is installed on this machine may run.
  const PATH = '/usr/bin:/bin';
  write(userHome, {
    '.profile': `export PATH=${[...loginPath, dirname(process.execPath), PATH].join(':')}\n`,
  });
  const absent = Object.fromEntries(
    ['claude', 'codex', 'gemini', 'opencode'].map((name) => [name, { command: join(folder, 'absent') }]),
  );
  const env = {
    PATH,
    HOME: userHome,
    TMPDIR: temp,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    MUSTER_PROBES: probes,
  };

  const scripted = {};
  for (const rig of rigs)
    scripted[rig.provider] = await rig.profile({ folder, userHome, home, repo, env, modelUrl: model.url });

  writeSettings(profile, {
    ...QUIET_SETTINGS,
    'terminal.integrated.gpuAcceleration': 'off',
    'terminal.integrated.confirmOnKill': 'never',
    'git.enabled': false,
    'muster.home': home,
    'muster.worktrees.spare': false,
    'muster.profiles': { ...absent, toy: toyProfile, ...scripted, ...profiles },
    ...settings,
  });

  async function serve(args = ['--disable-workspace-trust']) {
    const server = await startCodeServer({ profile, extensions: installedExtensions(), env, args });
    afterTest(() => server.stop());
    return server;
  }

  return { folder, userHome, home, profile, probes, repo, model, env, serve };
}
