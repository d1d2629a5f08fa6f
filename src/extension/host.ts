import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';
import type { Host, Log, Terminals } from '../agents/host';
import type { Environment } from '../processes/command';

export const settings = () => vscode.workspace.getConfiguration('muster');

export const profileSettings = () => settings().get<Record<string, unknown>>('profiles') ?? {};

export const workspaceFolders = () =>
  (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ uri }) => uri.fsPath);

function home(): string {
  const chosen = settings().get<string>('home')?.trim() || '~/.muster';
  // The host's own working folder means nothing to the user, so a relative path starts from their home.
  return isAbsolute(chosen) ? chosen : join(homedir(), chosen.replace(/^~(?=$|[\\/])/, ''));
}

export function createHost(context: vscode.ExtensionContext, terminals: Terminals, log: Log): Host {
  return {
    ...{ terminals, log, home },
    assets: context.asAbsolutePath('dist'),
    workspace: vscode.workspace.workspaceFile?.path ?? workspaceFolders()[0] ?? '',
    env: process.env as Environment,
    jobLimit: () => Math.max(Math.floor(Number(settings().get('jobs.limit'))) || 1, 1),
    worktrees(folder) {
      const chosen = vscode.workspace.getConfiguration(
        'muster.worktrees',
        folder ? vscode.Uri.file(folder) : null,
      );
      return { spare: chosen.get('spare') !== false, setup: String(chosen.get('setup') ?? '').trim() };
    },
    profiles: profileSettings,
  };
}
