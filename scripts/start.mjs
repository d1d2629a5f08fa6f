import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { clis, fail, installPackages } from './lib/tools.mjs';

const AGENT_CLIS = ['claude', 'codex', 'gemini', 'opencode'];

const { values, positionals } = parseArgs({ options: { demo: { type: 'boolean' } }, allowPositionals: true });
const asked = resolve(process.env.INIT_CWD ?? '.', positionals[0] ?? '.');
if (!existsSync(asked)) fail(`the folder ${asked} does not exist.`);

installPackages();
const { default: which } = await import('which');
const { QUIET_SETTINGS, writeSettings } = await import('./lib/code-server.mjs');
const { openEditor } = await import('./lib/open-editor.mjs');
const { packageExtension } = await import('./lib/vsix.mjs');
if (!which.sync('git', { nothrow: true })) fail('git is needed, and is not on your PATH.');

// npm keeps `npm start --demo` to itself, and passes it on as a setting.
const wantsDemo = values.demo || process.env.npm_config_demo === 'true';
const isDemo = wantsDemo || !AGENT_CLIS.some((name) => which.sync(name, { nothrow: true }));

// Outside the checkout, where `git clean` cannot reach the agents' worktrees.
const own = join(homedir(), '.muster-dev', isDemo ? 'demo' : 'editor');
const profile = join(own, 'profile');

await packageExtension();
if (isDemo) installPackages(clis);
const demo = isDemo ? await (await import('./lib/demo.mjs')).startDemo(own) : undefined;
if (demo) {
  console.log(
    `\n${wantsDemo ? 'Demo' : 'No agent CLI is installed, so this is the demo'}: the real Claude Code in a sample repository.`,
  );
  console.log('The model is scripted and runs on this machine. No account is needed.');
}

writeSettings(profile, {
  ...QUIET_SETTINGS,
  'muster.home': join(own, 'home'),
  ...(demo && { 'muster.profiles': demo.profiles, 'window.title': 'Muster demo (the model is scripted)' }),
});

// npm's variables would steer the agents' own npm, and a real key has no place in the demo.
const dropped = demo ? /^(npm_|INIT_CWD|ANTHROPIC|CLAUDE)/ : /^(npm_|INIT_CWD)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !dropped.test(name)));

await openEditor({
  folder: demo?.repo ?? asked,
  profile,
  extensions: join(own, 'extensions'),
  env,
  trusted: isDemo,
});
await demo?.stop();
