import { MusterError } from '../../protocol/errors';
import type { Profile } from '../../protocol/profiles';

type Value = string | number | boolean | Value[] | { [key: string]: Value };

/** A profile's arguments, by who must have them. The app server takes settings, and no other options. */
export type SortedArguments = {
  /** Settings, as `key=value`, that say what the model may do. */
  permissions: string[];
  settings: string[];
  others: string[];
};

const PERMISSION_KEY = /^\s*(approval|sandbox|default_permissions|permissions|network)/;
const NO_SANDBOX = ['approval_policy="never"', 'sandbox_mode="danger-full-access"'];

const SWITCHES: Record<string, string[]> = {
  '--search': ['web_search="live"'],
  '--yolo': NO_SANDBOX,
  '--dangerously-bypass-approvals-and-sandbox': NO_SANDBOX,
  '--approve-for-me': [
    'approval_policy="on-request"',
    'approvals_reviewer="auto_review"',
    'sandbox_mode="workspace-write"',
  ],
  // The run has a server of its own, and Codex refuses this beside `--remote`.
  '--no-daemon': [],
};

const OPTIONS: [names: string[], toSetting: (value: string) => string][] = [
  [['-c', '--config'], (value) => value],
  [['-s', '--sandbox'], (value) => setting('sandbox_mode', value)],
  [['-a', '--ask-for-approval'], (value) => setting('approval_policy', value)],
  [['--enable'], (value) => setting(`features.${value}`, true)],
  [['--disable'], (value) => setting(`features.${value}`, false)],
];

/** The server would never learn of these, and so would run with other limits than the user asked for. */
const UNSUPPORTED = ['-p', '--profile', '--add-dir'];

function toml(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(',')}]`;
  if (typeof value !== 'object') return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, each]) => `${toml(key)}=${toml(each)}`)}}`;
}

/** Codex merges a table with the user's table of that name. */
export const setting = (key: string, value: Value) => `${key}=${toml(value)}`;
export const asArguments = (settings: string[]) => settings.flatMap((each) => ['-c', each]);

export function sortArguments({ name, args }: Pick<Profile, 'name' | 'args'>): SortedArguments {
  const settings: string[] = [];
  const others: string[] = [];
  const left = [...args];

  for (let arg = left.shift(); arg !== undefined; arg = left.shift()) {
    const [, option = arg, attached] = /^(--[^=]+|-\w)=?(.+)?$/s.exec(arg) ?? [];
    if (UNSUPPORTED.includes(option)) {
      throw new MusterError('launch-failed', 'codex.unsupportedOption', { name, option });
    }

    const toSetting = OPTIONS.find(([names]) => names.includes(option))?.[1];
    if (toSetting) settings.push(toSetting(attached ?? left.shift() ?? ''));
    else if (Object.hasOwn(SWITCHES, arg)) settings.push(...(SWITCHES[arg] ?? []));
    else others.push(arg);
  }

  return {
    permissions: settings.filter((each) => PERMISSION_KEY.test(each)),
    settings: settings.filter((each) => !PERMISSION_KEY.test(each)),
    others,
  };
}
