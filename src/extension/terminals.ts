import * as vscode from 'vscode';
import type { TerminalSpec, Terminals } from '../agents/host';
import { terminalTitle } from './plain-text';

/** The editor never reports the pid of a process that failed to start. */
const PID_WAIT_MS = 15_000;

/** This window's terminals. After a reload they return without their options, so only the pid tells them apart. */
export class EditorTerminals implements Terminals, vscode.Disposable {
  private readonly byPid = new Map<number, vscode.Terminal>();
  private readonly opened = new vscode.EventEmitter<number>();
  private readonly closed = new vscode.EventEmitter<[pid: number, byUser: boolean]>();
  private readonly subscriptions: vscode.Disposable[];

  constructor() {
    this.subscriptions = [
      vscode.window.onDidOpenTerminal((terminal) => this.track(terminal)),
      vscode.window.onDidCloseTerminal((terminal) => this.forget(terminal)),
    ];
    for (const terminal of vscode.window.terminals) void this.track(terminal);
  }

  async open({ name, command, args, cwd, env }: TerminalSpec): Promise<number | undefined> {
    const terminal = vscode.window.createTerminal({
      ...{ name: terminalTitle(name), cwd, env },
      shellPath: command,
      shellArgs: args,
      iconPath: new vscode.ThemeIcon('hubot'),
      // Extensions that type an activation command into new terminals leave hidden ones alone.
      hideFromUser: true,
    });
    // Only a terminal that has been shown returns after a reload.
    terminal.show(true);

    const waits: vscode.Disposable[] = [];
    const failed = new Promise<undefined>((resolve) => {
      const timer = setTimeout(() => resolve(undefined), PID_WAIT_MS);
      waits.push(new vscode.Disposable(() => clearTimeout(timer)));
      waits.push(vscode.window.onDidCloseTerminal((closed) => closed === terminal && resolve(undefined)));
    });

    const pid = await Promise.race([this.track(terminal), failed]);
    for (const wait of waits) wait.dispose();
    if (pid === undefined) terminal.dispose();
    return pid;
  }

  get(pid: number | null): vscode.Terminal | undefined {
    return pid === null ? undefined : this.byPid.get(pid);
  }

  has(pid: number): boolean {
    return this.byPid.has(pid);
  }

  write(pid: number, text: string): void {
    this.byPid.get(pid)?.sendText(text, false);
  }

  close(pid: number): void {
    this.byPid.get(pid)?.dispose();
  }

  onOpen(listener: (pid: number) => void): void {
    this.opened.event(listener);
  }

  onClose(listener: (pid: number, byUser: boolean) => void): void {
    this.closed.event(([pid, byUser]) => listener(pid, byUser));
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, this.opened, this.closed).dispose();
  }

  private async track(terminal: vscode.Terminal): Promise<number | undefined> {
    const pid = await terminal.processId;
    if (pid === undefined || pid <= 0) return undefined;
    if (!terminal.exitStatus && !this.byPid.has(pid)) {
      this.byPid.set(pid, terminal);
      this.opened.fire(pid);
    }
    return pid;
  }

  private forget(terminal: vscode.Terminal): void {
    const [pid] = [...this.byPid].find(([, each]) => each === terminal) ?? [];
    if (pid === undefined) return;
    this.byPid.delete(pid);

    // A reload reports every terminal closed, while their processes live on.
    const reason = terminal.exitStatus?.reason;
    if (reason !== vscode.TerminalExitReason.Shutdown)
      this.closed.fire([pid, reason === vscode.TerminalExitReason.User]);
  }
}
