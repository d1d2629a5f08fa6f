import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Host } from '../agents/host';
import { describeFailure, type Translate } from '../locale/translator';
import { findCommand } from '../processes/command';
import { askVersion, isOlder } from '../processes/version';
import { MusterError, reasonOf } from '../protocol/errors';
import { locateCommand, profileNames, resolveProfile } from '../providers/profiles';
import type { StoreHealth } from '../storage/health';

/** `merge-tree --write-tree` came with this one. */
const OLDEST_GIT = '2.38';

/** A step that the editor can take the user to. */
export type Remedy =
  | { kind: 'install' | 'update'; provider: string }
  | { kind: 'setting'; id: 'muster.profiles' | 'muster.home' }
  | { kind: 'getGit' | 'reload' | 'restore' };

export type Finding = {
  /** What is `absent` is not needed, such as a CLI that the user does not use. */
  state: 'good' | 'absent' | 'problem';
  subject: string;
  text: string;
  path?: string;
  remedies?: Remedy[];
};

export type Checkup = Record<'git' | 'clis' | 'storage', Finding[]>;

export type CheckupOptions = {
  host: Pick<Host, 'env' | 'home' | 'profiles'>;
  storage: string;
  t: Translate;
  /** Rejects if this window could not open the store. */
  health(): Promise<StoreHealth>;
};

const PROFILES: Remedy = { kind: 'setting', id: 'muster.profiles' };

/** Looks at all that Muster depends on. It needs no engine, as that may be what failed. */
export async function checkSetup(options: CheckupOptions): Promise<Checkup> {
  const [git, clis, store, home] = await Promise.all([
    checkGit(options),
    checkClis(options),
    checkStore(options),
    checkHome(options),
  ]);
  return { git: [git], clis, storage: [store, home] };
}

async function checkGit({ host, t }: CheckupOptions): Promise<Finding> {
  const problem = {
    subject: 'git',
    state: 'problem',
    remedies: [{ kind: 'getGit' }],
  } satisfies Partial<Finding>;
  const path = await findCommand('git', host.env);
  if (!path) return { ...problem, text: t('git.missing') };

  const found = await askVersion(path, host.env);
  if (!found) return { ...problem, path, text: t('check.noVersion') };
  const versions = { found, needed: OLDEST_GIT };
  if (isOlder(found, OLDEST_GIT)) return { ...problem, path, text: t('check.tooOld', versions) };
  return { subject: 'git', state: 'good', path, text: t('check.version', versions) };
}

async function checkClis(options: CheckupOptions): Promise<Finding[]> {
  const { host, t } = options;
  const findings = await Promise.all(
    profileNames(host.profiles()).map((name) => checkProfile(options, name)),
  );
  if (findings.some(({ path }) => path)) return findings;
  const none = { subject: t('check.noCli'), text: t('check.noCliText'), remedies: [PROFILES] };
  return [{ ...none, state: 'problem' }, ...findings];
}

async function checkProfile({ host, t }: CheckupOptions, subject: string): Promise<Finding> {
  try {
    const { profile, provider } = resolveProfile(host.profiles(), subject);
    const { requires } = provider;
    const isStock = profile.command === provider.command;
    if (isStock && !(await findCommand(profile.command, profile.env))) {
      const remedies: Remedy[] = [{ kind: 'install', provider: provider.id }];
      // A profile that the user wrote is one that they mean to use.
      const state = Object.hasOwn(host.profiles(), subject) ? 'problem' : 'absent';
      return { subject, state, text: t('check.notInstalled'), remedies };
    }

    const path = await locateCommand(profile, provider);
    // Nothing says what a custom CLI would do with `--version`.
    if (!requires) return { subject, state: 'good', path, text: t('check.custom') };

    const found = await askVersion(path, { ...host.env, ...profile.env });
    const remedies: Remedy[] = [isStock ? { kind: 'update', provider: provider.id } : PROFILES];
    if (!found) return { subject, state: 'problem', path, text: t('check.noVersion'), remedies };
    const versions = { found, needed: requires.version };
    return isOlder(found, requires.version)
      ? { subject, state: 'problem', path, text: t('check.tooOld', versions), remedies }
      : { subject, state: 'good', path, text: t('check.version', versions) };
  } catch (error) {
    return { subject, state: 'problem', text: describeFailure(t, error).message, remedies: [PROFILES] };
  }
}

async function checkStore({ storage, t, health }: CheckupOptions): Promise<Finding> {
  const about = { subject: t('check.store'), path: join(storage, 'store') };
  const failed = (text: string, kind: 'reload' | 'restore'): Finding => ({
    ...about,
    state: 'problem',
    text,
    remedies: [{ kind }],
  });

  try {
    await tryWriting(about.path);
    const { bytes, problem, lastBackup } = await health();
    if (problem) return failed(t('check.damaged', { reason: problem }), 'restore');
    const whole = { megabytes: bytes / 1e6 };
    const text = lastBackup
      ? t('check.backedUp', { ...whole, time: Date.parse(lastBackup.createdAt) })
      : t('check.whole', whole);
    return { ...about, state: 'good', text };
  } catch (error) {
    if (error instanceof MusterError) {
      return failed(t('check.notOpen', { reason: describeFailure(t, error).message }), 'reload');
    }
    return failed(t('check.unusable', { reason: reasonOf(error) }), 'reload');
  }
}

async function checkHome({ host, t }: CheckupOptions): Promise<Finding> {
  const about = { subject: t('check.home'), path: host.home() };
  try {
    await tryWriting(about.path);
    return { ...about, state: 'good', text: t('check.writable') };
  } catch (error) {
    const text = t('check.unusable', { reason: reasonOf(error) });
    return { ...about, state: 'problem', text, remedies: [{ kind: 'setting', id: 'muster.home' }] };
  }
}

/** Permissions do not show a full disk, so this really writes. */
async function tryWriting(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const trial = join(folder, `.check-${randomUUID()}`);
  await writeFile(trial, 'check').finally(() => rm(trial, { force: true }));
}
