import * as vscode from 'vscode';
import type { Translate } from '../locale/translator';
import type { SetupCommand } from '../protocol/view';
import { providers } from '../providers';
import type { WindowLog } from './failures';
import { WALKTHROUGH } from './walkthrough';

export type SetupCommands = Record<SetupCommand, (argument?: unknown) => unknown>;

/** The commands that work even when the store does not. */
export function setupCommands(t: Translate, log: WindowLog, checkSetup: () => Promise<void>): SetupCommands {
  return {
    checkSetup,
    installCli: (provider) => installCli(t, provider),
    openWalkthrough: () => vscode.commands.executeCommand('workbench.action.openWalkthrough', WALKTHROUGH),
    openSettings,
    showLog: log.show,
  };
}

/** A remote window's User tab hides the settings that name programs and folders. */
function openSettings(id: unknown): Thenable<unknown> {
  const command = vscode.env.remoteName ? 'openRemoteSettings' : 'openSettings';
  const query = typeof id === 'string' ? `@id:${id}` : '@ext:muster.muster';
  return vscode.commands.executeCommand(`workbench.action.${command}`, { query });
}

/** Types the command that installs or updates a CLI, and leaves Enter to the user. */
async function installCli(t: Translate, provider: unknown): Promise<void> {
  const offered = providers.flatMap(({ id, requires }) =>
    requires ? [{ label: id, description: `npm install -g ${requires.package}` }] : [],
  );
  const choice =
    offered.find(({ label }) => label === provider) ??
    (await vscode.window.showQuickPick(offered, { placeHolder: t('install.placeholder') }));
  if (!choice) return;

  const terminal = vscode.window.createTerminal({
    name: t('install.name', { name: choice.label }),
    message: t('install.hint'),
  });
  terminal.show();
  terminal.sendText(choice.description, false);
}
