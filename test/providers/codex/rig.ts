import { join } from 'node:path';
import { cliPath } from '../../../scripts/lib/tools.mjs';
import { paste } from '../../../src/providers/keys';
import { until, write } from '../../support/scratch';
import { withNamespaces } from './namespaces';

/** The step for a command that asks to leave the sandbox, which is when Codex wants an approval. */
export const escalated = (cmd) =>
  `[[call exec_command ${JSON.stringify({ cmd, sandbox_permissions: 'require_escalated', justification: 'Needed' })}]]`;

export const codexRig = {
  provider: 'codex',

  async profile({ userHome, modelUrl, repo }) {
    const config = `
      model = "mock-model"
      model_provider = "mock"
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false
      tui.screen_reader_detection_done = true
      tui.show_tooltips = false

      [model_providers.mock]
      name = "Scripted"
      base_url = "${await withNamespaces(modelUrl)}/v1"
      wire_api = "responses"
      env_key = "SCRIPTED_KEY"

      [projects.${JSON.stringify(repo)}]
      trust_level = "trusted"
    `;
    write(userHome, { '.codex/config.toml': config });
    return {
      provider: 'codex',
      command: cliPath('codex'),
      env: { CODEX_HOME: join(userHome, '.codex'), SCRIPTED_KEY: 'scripted' },
    };
  },

  keys: { approve: 'y', interrupt: '\x1b', newConversation: '/new', leave: '/exit' },
  needsApproval: `Make it ${escalated('touch made.txt')}`,
  approvalOnScreen: 'Would you like to run',

  /** Until its first key, Codex throws away what is typed just as a dialog appears. */
  beforeDialog: ({ pty, pid }) => pasteAndSee(pty, pid, 'a draft'),

  /** Codex takes quick keys for a paste, and an Enter right after them for a new line in it. */
  async typeLine({ pty, pid, line }) {
    await pasteAndSee(pty, pid, line);
    pty.type(pid, '\r');
  },
};

function pasteAndSee(pty, pid, text) {
  pty.type(pid, paste(text));
  return until(
    () => pty.screen(pid).includes(text),
    () => pty.screen(pid),
  );
}
