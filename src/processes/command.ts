import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { delimiter, dirname, join, resolve } from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';
import { MusterError } from '../protocol/errors';

export type Environment = Record<string, string>;

/** `args` is one string where Windows must be given the command line exactly as it is. */
export type CommandLine = { command: string; args: string[] | string };

type Parsed = { command: string; args: string[]; options: { windowsVerbatimArguments?: boolean } };
const parse = (spawn as unknown as { _parse(command: string, args: string[], options: object): Parsed })
  ._parse;

const isBatchFile = (path: string) => /\.(cmd|bat)$/i.test(path);

/** The full path, as the command will be started in another folder. */
export async function findCommand(command: string, env: Environment): Promise<string | undefined> {
  const path = [env.PATH, process.env.PATH].filter(Boolean).join(delimiter);
  const found = await which(command, { path, nothrow: true });
  return found ? behindShim(resolve(found)) : undefined;
}

/** The whole of the shim that npm writes on Windows for a package's own executable. */
const NPM_SHIM =
  /^@ECHO off\r\nGOTO start\r\n(?:.*\r\n){5}CALL :find_dp0\r\n"%dp0%\\([^"%]+\.exe)" +%\*\r\n$/;

/** Through a shim, the process that Muster knows would be cmd.exe, and not the CLI. */
async function behindShim(path: string): Promise<string> {
  const target = isBatchFile(path) ? NPM_SHIM.exec(await readFile(path, 'utf8'))?.[1] : undefined;
  const program = target && join(dirname(path), ...target.split('\\'));
  return program && existsSync(program) ? program : path;
}

/** Given a network path to work in, cmd.exe goes to the Windows folder instead, and runs the command there. */
export function requireUsableFolder(command: string, folder: string): void {
  if ((isBatchFile(command) || command === 'cmd.exe') && folder.startsWith('\\\\'))
    throw new MusterError('launch-failed', 'launch.networkFolder', { command, folder });
}

/** A terminal starts only real programs, so a Windows `.cmd` shim goes through cmd.exe, escaped. */
export function terminalCommand(command: string, args: string[]): CommandLine {
  const parsed = parse(command, args, {});
  return {
    command: parsed.command,
    args: parsed.options.windowsVerbatimArguments ? parsed.args.join(' ') : parsed.args,
  };
}
