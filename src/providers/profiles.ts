import { findCommand } from '../processes/command';
import { mergeEnvironments } from '../processes/environment';
import { ProfileInfo } from '../protocol/agents';
import { parseInput } from '../protocol/dispatch';
import { MusterError } from '../protocol/errors';
import { type Profile, ProfileSetting } from '../protocol/profiles';
import { findProvider, providers } from './index';
import type { Provider } from './provider';

/** The `muster.profiles` setting, unchecked. */
export type ProfileSettings = Record<string, unknown>;

export function profileNames(settings: ProfileSettings): string[] {
  const builtIn = providers.filter(({ command }) => command).map(({ id }) => id);
  return [...new Set([...builtIn, ...Object.keys(settings)])];
}

export function resolveProfile(
  settings: ProfileSettings,
  name: string,
): { profile: Profile; provider: Provider } {
  const names = profileNames(settings);
  if (!names.includes(name)) {
    throw new MusterError('invalid', 'profile.unknown', { name, names }, { field: 'profile' });
  }

  const setting = checkSetting(name, settings[name] ?? {});
  const provider = findProvider(setting.provider ?? (findProvider(name) ? name : 'custom'));
  if (!provider) {
    const names = providers.map(({ id }) => id);
    throw new MusterError('invalid', 'profile.unknownProvider', { name, names });
  }

  const command = setting.command ?? provider.command;
  if (!command) throw new MusterError('invalid', 'profile.noCommand', { name });
  const env = mergeEnvironments([setting.env]);
  return { profile: { ...setting, name, provider: provider.id, command, env }, provider };
}

export async function locateCommand(
  { name, command, env }: Profile,
  { requires }: Provider,
): Promise<string> {
  const path = await findCommand(command, env);
  if (path) return path;
  throw requires
    ? new MusterError('launch-failed', 'profile.notInstalled', { name, command, package: requires.package })
    : new MusterError('launch-failed', 'profile.commandMissing', { name, command });
}

export async function describeProfiles(settings: ProfileSettings): Promise<ProfileInfo[]> {
  return (await installedProfiles(settings)).map((name) => {
    const { abilities, tiesConversationToFolder } = resolveProfile(settings, name).provider;
    const able = { ...abilities, move: !tiesConversationToFolder };
    return { name, limits: ProfileInfo.shape.limits.element.options.filter((ability) => !able[ability]) };
  });
}

export async function installedProfiles(settings: ProfileSettings): Promise<string[]> {
  const names = profileNames(settings);
  const located = await Promise.allSettled(
    names.map(async (name) => {
      const { profile, provider } = resolveProfile(settings, name);
      return locateCommand(profile, provider);
    }),
  );
  return names.filter((_, index) => located[index]?.status === 'fulfilled');
}

function checkSetting(name: string, setting: unknown) {
  try {
    return parseInput(ProfileSetting, setting, name);
  } catch (error) {
    if (!(error instanceof MusterError)) throw error;
    throw new MusterError('invalid', 'profile.invalid', { name, ...error.params });
  }
}
