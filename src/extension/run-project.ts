import { join, relative } from 'node:path';
import * as vscode from 'vscode';
import type { Agent } from '../protocol/agents';
import { portVariables } from '../worktrees/ports';
import { terminalTitle } from './plain-text';
import type { MusterWindow } from './window';

const ALLOWED = 'allowedRuns';

/** Runs the project's command in a terminal of its own. */
export async function runProject(window: MusterWindow, agent: Agent): Promise<void> {
  const { engine, t } = window;
  const { id, name, cwd } = agent;
  const command = await chooseCommand(window, agent);
  if (!command) return;

  const status = await engine.call('worktrees.get', { agentId: id });
  const env = portVariables(status?.ports ?? null);
  const terminal = vscode.window.createTerminal({ name: terminalTitle(t('run.name', { name })), cwd, env });
  terminal.show();
  terminal.sendText(command);

  // A server must not outlive the agent whose ports and folder it uses.
  const stop = engine.watch(
    'agents.get',
    { id },
    ({ state }) => state === 'archived' && terminal.dispose(),
    () => terminal.dispose(),
  );
  const closing = vscode.window.onDidCloseTerminal((closed) => {
    if (closed !== terminal) return;
    stop();
    closing.dispose();
  });
}

/** A command can come with a repository, so it runs only once the user has typed or allowed this very text. */
async function chooseCommand({ t, memory }: MusterWindow, { cwd, project, worktree }: Agent) {
  const folder = vscode.Uri.file(join(project, relative(worktree?.path ?? cwd, cwd)));
  const settings = vscode.workspace.getConfiguration('muster.worktrees', folder);
  // This workspace's settings are not for an agent of another project.
  const isOpenHere = vscode.workspace.getWorkspaceFolder(folder) !== undefined;
  const setting = isOpenHere ? settings.get('run') : settings.inspect('run')?.globalValue;

  const allowed = memory.get<Record<string, string>>(ALLOWED, {});
  let command = String(setting ?? '').trim() || (isOpenHere ? undefined : allowed[folder.fsPath]);
  if (command && command === allowed[folder.fsPath]) return command;

  if (command) {
    const options = { modal: true, detail: command };
    if (!(await vscode.window.showWarningMessage(t('run.confirm'), options, t('setup.allow'))))
      return undefined;
  } else {
    command = (await vscode.window.showInputBox({ title: t('run.ask'), placeHolder: 'npm run dev' }))?.trim();
    if (!command) return undefined;
    if (isOpenHere) await settings.update('run', command, vscode.ConfigurationTarget.WorkspaceFolder);
  }
  await memory.update(ALLOWED, { ...allowed, [folder.fsPath]: command });
  return command;
}
