// OpenCode merges what these variables hold with the user's files. Where the user has set one, Muster adds to it.
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type ParseError, parse } from 'jsonc-parser';
import * as z from 'zod';
import type { Environment } from '../../processes/command';
import { MusterError } from '../../protocol/errors';
import { installBridge } from '../install';
import type { LaunchContext } from '../provider';

const Table = z.record(z.string(), z.unknown());

const AgentConfig = z.looseObject({
  instructions: z.array(z.string()).default([]),
  mcp: Table.default({}),
  permission: z.union([Table, z.string().transform((action) => ({ '*': action }))]).default({}),
});

const TerminalConfig = z.looseObject({
  plugin: z.array(z.union([z.string(), z.tuple([z.string(), z.unknown()])])).default([]),
  attention: z.looseObject({ sounds: z.record(z.string(), z.string()).default({}) }).optional(),
});

function parseConfig<Schema extends z.ZodType>(text: string, schema: Schema, variable: string) {
  const errors: ParseError[] = [];
  const config = schema.safeParse(parse(text.trim() || '{}', errors, { allowTrailingComma: true }));
  if (config.success && errors.length === 0) return config.data;
  throw new MusterError('launch-failed', 'opencode.badConfig', { variable });
}

/** The soul, the memory and Muster's tools. */
export function agentConfig({ env, instructions }: LaunchContext): Environment {
  const own = parseConfig(env.OPENCODE_CONFIG_CONTENT ?? '', AgentConfig, 'OPENCODE_CONFIG_CONTENT');
  // OpenCode fills the token in from its environment.
  const headers = { Authorization: 'Bearer {env:MUSTER_TOKEN}' };
  const muster = { type: 'remote', url: `${env.MUSTER_URL}/mcp`, enabled: true, oauth: false, headers };

  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      ...own,
      instructions: [...own.instructions, instructions.path],
      mcp: { ...own.mcp, muster },
      // The last rule that matches wins.
      permission: { ...own.permission, 'muster_*': 'allow' },
    }),
  };
}

/** Muster's plugin, which only a file can name. */
export async function terminalConfig({ env, cwd, folder, shared, assets }: LaunchContext) {
  const bridge = await installBridge(shared, join(assets, 'opencode-mod.mjs'), 'muster.mjs');
  const own = await readTerminalConfig(env.OPENCODE_TUI_CONFIG && resolve(cwd, env.OPENCODE_TUI_CONFIG));

  const path = join(folder, 'tui.json');
  const plugin = [...own.plugin, [pathToFileURL(join(bridge, 'muster.mjs')).href, { config: path }]];
  await writeFile(path, JSON.stringify({ ...own, plugin }), { mode: 0o600 });
  return { OPENCODE_TUI_CONFIG: path };
}

/** Its relative paths are made absolute, as the copy lies in another folder. */
async function readTerminalConfig(path: string | undefined): Promise<z.output<typeof TerminalConfig>> {
  if (!path) return { plugin: [] };
  const text = await readFile(path, 'utf8').catch(() => '');
  const { plugin, attention, ...rest } = parseConfig(text, TerminalConfig, 'OPENCODE_TUI_CONFIG');

  const absolute = (file: string) => resolve(dirname(path), file);
  const located = (spec: string) => (spec.startsWith('.') ? absolute(spec) : spec);
  const sounds = Object.entries(attention?.sounds ?? {}).map(([name, file]) => [name, absolute(file)]);
  return {
    ...rest,
    plugin: plugin.map((each) => (typeof each === 'string' ? located(each) : [located(each[0]), each[1]])),
    attention: attention && { ...attention, sounds: Object.fromEntries(sounds) },
  };
}
