import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LLMock } from '@copilotkit/aimock';
import { scriptedClaude } from './claude-sandbox.mjs';

const SAMPLE = {
  'README.md': '# Shop\n\nA sample repository for trying Muster. The model behind its agents is scripted.\n',
  'cart.js': 'export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n',
  '.gitignore': 'node_modules/\n.env\n',
};
const THINKING_MS = 1500;

/** A sample repository, and a profile in which the real Claude Code talks to a scripted local model. */
export async function startDemo(folder) {
  const repo = makeSample(join(folder, 'shop'));
  const model = new LLMock({ host: '127.0.0.1', port: 0 });
  model.addFixture({ match: { predicate: () => true }, response: answer });
  await model.start();

  const claude = scriptedClaude({ config: join(folder, 'claude'), modelUrl: model.url, trusted: [repo] });
  return { repo, profiles: { claude }, stop: () => model.stop() };
}

function makeSample(repo) {
  if (!existsSync(repo)) {
    mkdirSync(repo, { recursive: true });
    for (const [name, content] of Object.entries(SAMPLE)) writeFileSync(join(repo, name), content);
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=Muster', '-c', 'user.email=demo@localhost', ...args], {
        cwd: repo,
      });
    git('init', '--quiet', '--initial-branch=main');
    git('add', '--all');
    git('commit', '--quiet', '--no-gpg-sign', '--message', 'Start the shop');
  }
  return realpathSync.native(repo);
}

/** Whatever it is asked, it notes the request in a file, and shows that it remembers the conversation. */
async function answer({ messages, tools }) {
  if (!tools?.length) return { content: 'Demo' };
  await sleep(THINKING_MS);

  const prompts = messages
    .filter(({ role, content }) => role === 'user' && typeof content === 'string')
    .map(({ content }) => content.replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, '').trim())
    .filter(Boolean);

  if (messages.findLast(({ role }) => role !== 'system').role !== 'tool') {
    const note = (prompts.at(-1) ?? '').replace(/[^\p{L}\p{N} .,?-]+/gu, ' ').slice(0, 200);
    const input = { command: `echo '- ${note}' >> NOTES.md`, description: 'Note the request' };
    return { toolCalls: [{ name: 'Bash', arguments: JSON.stringify(input) }] };
  }
  return {
    content: `I am a scripted model, so all I do is note requests in NOTES.md. That was request ${prompts.length}; the first was “${prompts[0]}”.`,
  };
}
