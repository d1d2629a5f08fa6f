import { delimiter } from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';

export type Environment = Record<string, string>;

/** `args` is one string where Windows must be given the command line exactly as it is. */
export type CommandLine = { command: string; args: string[] | string };

type Parsed = { command: string; args: string[]; options: { windowsVerbatimArguments?: boolean } };
const parse = (spawn as unknown as { _parse(command: string, args: string[], options: object): Parsed })
  ._parse;

export async function findCommand(command: string, env: Environment): Promise<string | undefined> {
  const path = [env.PATH, process.env.PATH].filter(Boolean).join(delimiter);
  return (await which(command, { path, nothrow: true })) ?? undefined;
}

/** A terminal starts only real programs, so a Windows `.cmd` shim goes through cmd.exe, escaped. */
export function terminalCommand(command: string, args: string[]): CommandLine {
  const parsed = parse(command, args, {});
  return {
    command: parsed.command,
    args: parsed.options.windowsVerbatimArguments ? parsed.args.join(' ') : parsed.args,
  };
}
