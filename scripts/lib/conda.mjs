import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { fail, run } from './tools.mjs';

/** A program from conda-forge, in a folder of its own that all checkouts share. */
export function condaProgram(name, version) {
  const prefix = join(
    process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
    'muster',
    `${name}-${version}`,
  );
  const installed = join(prefix, '.installed');

  function install() {
    if (existsSync(installed)) return;
    const conda = ['micromamba', 'mamba', 'conda'].find((each) => which.sync(each, { nothrow: true }));
    if (!conda) fail(`${name} is needed, and installing it takes micromamba, mamba or conda on your PATH.`);

    console.log(`Installing ${name} ${version} from conda-forge into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    const options = [
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '--override-channels',
      '--channel',
      'conda-forge',
    ];
    if (!run(conda, ['create', ...options, `${name}=${version}`])) {
      fail(`${conda} could not install ${name} ${version}.`);
    }
    writeFileSync(installed, '');
  }

  return { prefix, install };
}

export const gitLfs = condaProgram('git-lfs', '3.7.1');
