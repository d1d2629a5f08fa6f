import * as vscode from 'vscode';
import type { Translate } from '../locale/translator';
import { AgentCommand, SetupCommand, WindowCommand } from '../protocol/view';
import { agentCommands } from './agent-commands';
import { showError } from './failures';
import { pickAgent } from './pick-agent';
import type { SetupCommands } from './setup-commands';
import type { MusterWindow } from './window';
import { windowCommands } from './window-commands';

/** Runs the command on these agents, or on the one that the user picks. */
export async function runOn(window: MusterWindow, command: AgentCommand, agentIds: string[]): Promise<void> {
  const { offers, run } = agentCommands(window)[command];
  const [first, ...rest] =
    agentIds.length > 0
      ? await Promise.all(agentIds.map((id) => window.engine.call('agents.get', { id })))
      : [await pickAgent(window, offers)];
  if (first) await run([first, ...rest.filter((agent) => agent !== undefined)]);
}

export function registerCommands(
  starting: Promise<MusterWindow>,
  setup: SetupCommands,
  t: Translate,
): vscode.Disposable[] {
  const register = <Argument>(
    name: string,
    run: (window: MusterWindow, argument?: Argument) => Promise<unknown>,
  ) =>
    vscode.commands.registerCommand(`muster.${name}`, (argument?: Argument) =>
      starting.then((window) => run(window, argument)).catch((error) => showError(t, error)),
    );

  return [
    ...SetupCommand.options.map((name) => vscode.commands.registerCommand(`muster.${name}`, setup[name])),
    ...WindowCommand.options.map((name) =>
      register(name, (window, clicked) => windowCommands(window)[name](clicked)),
    ),
    // A card's context menu passes its `data-vscode-context`.
    ...AgentCommand.options.map((name) =>
      register<{ agentIds?: string[] }>(name, (window, context) =>
        runOn(window, name, context?.agentIds ?? []),
      ),
    ),
  ];
}
