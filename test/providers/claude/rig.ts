import { join } from 'node:path';
import { scriptedClaude } from '../../../scripts/lib/claude-sandbox.mjs';

export const claudeRig = {
  provider: 'claude',
  profile: ({ userHome, modelUrl, repo }) =>
    scriptedClaude({ config: join(userHome, '.claude'), modelUrl, trusted: [repo] }),
  keys: { approve: '1', interrupt: '\x1b', newConversation: '/clear', leave: '/exit' },
};
