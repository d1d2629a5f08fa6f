import * as vscode from 'vscode';
import type { Translate } from '../locale/translator';
import type { Handlers } from '../protocol/action';
import { AgentCommand, type editorActions, WindowCommand } from '../protocol/view';
import { agentCommands } from './agent-commands';
import { pickAgent } from './pick-agent';
import { type MusterWindow, showError } from './window';
import { windowCommands } from './window-commands';

/** Runs the command on these agents, or on the one that the user picks. */
async function runOn(window: MusterWindow, command: AgentCommand, agentIds: string[]): Promise<void> {
  const { offers, run } = agentCommands(window)[command];
  const [first, ...rest] =
    agentIds.length > 0
      ? await Promise.all(agentIds.map((id) => window.engine.call('agents.get', { id })))
      : [await pickAgent(window, offers)];
  if (first) await run([first, ...rest.filter((agent) => agent !== undefined)]);
}

export function editorHandlers(window: MusterWindow): Handlers<typeof editorActions> {
  const report = (error: unknown) => showError(window.t, error);
  return {
    'editor.run': async ({ command }) => void (await windowCommands(window)[command]().catch(report)),
    'editor.runOn': ({ command, agentIds }) => runOn(window, command, agentIds).catch(report),
  };
}

export function registerCommands(starting: Promise<MusterWindow>, t: Translate): vscode.Disposable[] {
  const register = (name: string, run: (window: MusterWindow, agentIds: string[]) => Promise<unknown>) =>
    // A card's context menu passes its `data-vscode-context`.
    vscode.commands.registerCommand(`muster.${name}`, (context?: { agentIds?: string[] }) =>
      starting.then((window) => run(window, context?.agentIds ?? [])).catch((error) => showError(t, error)),
    );

  return [
    ...WindowCommand.options.map((name) => register(name, (window) => windowCommands(window)[name]())),
    ...AgentCommand.options.map((name) =>
      register(name, (window, agentIds) => runOn(window, name, agentIds)),
    ),
  ];
}
