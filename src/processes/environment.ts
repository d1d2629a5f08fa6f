import { homedir } from 'node:os';
import type { Environment } from './command';

/** Later layers win. Windows has one variable for `Path` and `PATH`, so there all names are in capitals. */
export function mergeEnvironments(layers: Environment[], platform = process.platform): Environment {
  const entries = layers.flatMap((layer) => Object.entries(layer));
  return Object.fromEntries(
    platform === 'win32' ? entries.map(([name, value]) => [name.toUpperCase(), value]) : entries,
  );
}

/** The home folder as a CLI with this environment finds it. On Windows that ignores the HOME that Git Bash sets. */
export const userHome = (env: Environment, platform = process.platform) =>
  (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
