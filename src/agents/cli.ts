import { realpath, stat } from 'node:fs/promises';
import { gatewayUrl } from '../gateway/gateway';
import { newToken } from '../gateway/tokens';
import type { Environment } from '../processes/command';
import { mergeEnvironments } from '../processes/environment';
import { FAMILY_VARIABLE } from '../processes/family';
import { askVersion, isOlder } from '../processes/version';
import { MusterError } from '../protocol/errors';
import type { Profile } from '../protocol/profiles';
import { locateCommand, resolveProfile } from '../providers/profiles';
import type { Provider } from '../providers/provider';
import type { Lifecycle } from './host';

export type Cli = { profile: Profile; provider: Provider; command: string; inherited: Environment };

/** Finds a profile's CLI, and says what to do if it is missing or too old. */
export async function findCli(life: Lifecycle, profileName: string): Promise<Cli> {
  const { profile, provider } = resolveProfile(life.host.profiles(), profileName);
  const command = await locateCommand(profile, provider);
  const cli = { profile, provider, command, inherited: mergeEnvironments([life.host.env, profile.env]) };
  if (!provider.requires) return cli;

  const [found, needed] = [await versionOf(life, cli), provider.requires.version];
  if (found && isOlder(found, needed)) {
    const params = { command: profile.command, found, needed, package: provider.requires.package };
    throw new MusterError('launch-failed', 'profile.tooOld', params);
  }
  return cli;
}

/** Asking takes up to seconds, so a good answer is kept until the file changes. */
async function versionOf(
  { store }: Lifecycle,
  { command, inherited, provider }: Cli,
): Promise<string | undefined> {
  const { mtimeMs, size } = await stat(command);
  const [id, stamp] = [await realpath(command), `${mtimeMs} ${size}`];
  const known = store.read.get<{ version: string }>(
    'SELECT version FROM clis WHERE id = ? AND stamp = ?',
    id,
    stamp,
  );
  // A version manager's shim stays the same while the CLI behind it is updated, so an old answer is asked again.
  if (known && !isOlder(known.version, provider.requires?.version ?? '')) return known.version;

  const version = await askVersion(command, inherited);
  if (version)
    await store.write((tx) => tx.run('INSERT OR REPLACE INTO clis VALUES (?, ?, ?)', id, stamp, version));
  return version;
}

/** A new token, and the variables by which a run or a job reaches the gateway and can be found again. */
export async function grantAccess({ gateway }: Lifecycle, { inherited }: Cli, id: string, home: string) {
  const port = await gateway.port();
  const { token, tokenHash } = newToken();

  // A proxy must not see the token.
  const exempt = inherited.no_proxy ?? inherited.NO_PROXY;
  const direct = exempt === '*' ? exempt : [exempt, '127.0.0.1'].filter(Boolean).join(',');

  const env: Environment = {
    MUSTER_URL: gatewayUrl(port),
    MUSTER_TOKEN: token,
    MUSTER_HOME: home,
    [FAMILY_VARIABLE]: id,
    NO_PROXY: direct,
    no_proxy: direct,
  };
  return { port, tokenHash, env };
}
