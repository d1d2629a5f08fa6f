import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { cliPath } from '../../../scripts/lib/tools.mjs';
import { afterTest, write } from '../../support/scratch';

export const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
};

/** Writes JSON files into the user's `.gemini`. */
export function configure(userHome, files) {
  const entries = Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)]);
  write(join(userHome, '.gemini'), Object.fromEntries(entries));
}

/**
 * The CLI sends a prompt that was never answered and the next one as two parts of one message. The
 * scripted model would read them as one line, and play the steps of both.
 */
async function withPartsOnLines(modelUrl) {
  const server = createServer(async (incoming, outgoing) => {
    const body = await json(incoming).catch(() => ({}));
    for (const { role, parts } of body.contents ?? []) {
      for (const part of parts.slice(0, -1)) if (role === 'user' && part.text) part.text += '\n';
    }
    const options = { method: incoming.method, headers: { 'content-type': 'application/json' } };
    request(modelUrl + incoming.url, options, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    )
      .on('error', () => outgoing.destroy())
      .end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const geminiRig = {
  provider: 'gemini',
  async profile({ userHome, modelUrl, folder }) {
    // Trust is by folder, and this one holds both the repository and its worktrees.
    configure(userHome, { 'settings.json': SETTINGS, 'trustedFolders.json': { [folder]: 'TRUST_FOLDER' } });
    return {
      provider: 'gemini',
      command: cliPath('gemini'),
      // Without a model, the CLI asks another one which to use.
      args: ['--model', 'gemini-2.5-pro'],
      env: { GEMINI_API_KEY: 'scripted-model-key', GOOGLE_GEMINI_BASE_URL: await withPartsOnLines(modelUrl) },
    };
  },
  // Enter within 30 ms of a character is a new line, unless another key, here Ctrl-E, comes between.
  keys: { submit: '\x05\r', approve: '1', interrupt: '\x1b', newConversation: '/clear', leave: '/quit' },
  approvalOnScreen: 'Allow execution of',
};
