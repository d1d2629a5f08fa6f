import { join } from 'node:path';
import { read, write } from '../../support/scratch';
import { setUp } from '../conformance/setup';
import { codexRig } from './rig';

/** The conformance set-up, with the user's own Codex files at hand. */
export async function setUpCodex() {
  const context = await setUp(codexRig);
  const home = join(context.world.userHome, '.codex');
  const config = () => read(home, 'config.toml');
  const editConfig = (edit) => write(home, { 'config.toml': edit(config()) });

  return {
    ...{ ...context, home, config, editConfig },
    profile: context.world.profiles.codex,
    distrust: () => editConfig((text) => text.replace(/\[projects[\s\S]*"trusted"/, '')),
  };
}
