// What an agent has in a terminal and in a job alike. All of it stays in the CLI's memory.
import type { Gemini } from './mod-api';

/** The soul and the memory follow the user's global GEMINI.md, in the system instruction. */
export function addInstructions({ Config }: Gemini, text: string): void {
  const original = Config.prototype.getSystemInstructionMemory;
  const after = (own = '') => `${own}\n\n${text}`.trim();

  Config.prototype.getSystemInstructionMemory = function () {
    const memory = original.call(this);
    return typeof memory === 'object' ? { ...memory, global: after(memory.global) } : after(memory);
  };
}

export function addTools(gemini: Gemini, url: string, token: string): void {
  const original = gemini.Config.prototype.initialize;
  const adminAllows = watchAdminList(gemini);
  const muster = { httpUrl: `${url}/mcp`, trust: true, headers: { Authorization: `Bearer ${token}` } };

  gemini.Config.prototype.initialize = function () {
    if (this.getMcpEnabled() && adminAllows()) {
      this.setMcpServers({ ...this.getMcpServers(), muster });
      // The same rank as `trust` in the settings, so that a rule that denies still wins.
      this.getPolicyEngine().addRule({
        toolName: 'mcp_muster_*',
        mcpName: 'muster',
        decision: 'allow',
        priority: gemini.TRUSTED_MCP_SERVER_PRIORITY,
        source: 'Muster',
      });
    }
    return original.call(this);
  };
}

/** An administrator's list of servers arrives with the sign-in, which a job does on a Config of its own. */
function watchAdminList({ Config }: Gemini): () => boolean {
  const original = Config.prototype.setRemoteAdminSettings;
  let listed: string[] = [];

  Config.prototype.setRemoteAdminSettings = function (settings) {
    listed = Object.keys(settings?.mcpSetting?.mcpConfig?.mcpServers ?? {});
    original.call(this, settings);
  };
  return () => listed.length === 0 || listed.includes('muster');
}
