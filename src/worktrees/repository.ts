import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { gitFailure, tryGit } from './git';

export type Repository = {
  /** The git directory that all of its worktrees share. It is the repository's identity. */
  commonDir: string;
  /** The main checkout, or the repository itself if it has none. */
  project: string;
  /** Where the folder lies inside its checkout. */
  prefix: string;
};

/** Finds the repository around a folder. A repository that git refuses is an error, not a plain folder. */
export async function findRepository(folder: string): Promise<Repository | undefined> {
  if (!mayBeRepository(folder)) return undefined;

  const result = await tryGit(folder, ['rev-parse', '--git-common-dir', '--show-prefix']);
  if (result.code !== 0) {
    if (result.stderr.includes('not a git repository (or any')) return undefined;
    throw gitFailure(result);
  }

  const [gitDir = '', prefix = ''] = result.stdout.split('\n');
  const commonDir = await realpath(resolve(folder, gitDir));
  return { commonDir, prefix, project: projectAt(commonDir) };
}

/** The project that a folder belongs to: its repository's, or else the folder itself. */
export async function projectOf(folder: string): Promise<string> {
  const real = await realpath(folder).catch(() => folder);
  return (await findRepository(real).catch(() => undefined))?.project ?? real;
}

/** A plain folder needs no git, which may not even be installed. */
function mayBeRepository(folder: string): boolean {
  if (existsSync(join(folder, '.git'))) return true;
  if (existsSync(join(folder, 'HEAD')) && existsSync(join(folder, 'objects'))) return true;
  return dirname(folder) !== folder && mayBeRepository(dirname(folder));
}

/** The top of the checkout that a folder lies in. */
export const rootOf = (folder: string, { prefix }: Repository) =>
  resolve(folder, prefix.replace(/[^/]+/g, '..'));

export const projectAt = (commonDir: string) =>
  basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
