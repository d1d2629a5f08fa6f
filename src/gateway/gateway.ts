import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { MusterError } from '../protocol/errors';
import { type Release, tryAcquire } from '../storage/lock';
import type { Store } from '../storage/store';
import type { Reader, Transaction } from '../storage/transaction';

// Above the worktrees' ports, where an agent's server would take it between windows, and below those that
// the OS hands out, where an outgoing connection would.
const PORTS = [32_000, 32_768] as const;
const BIND_TRIES = 50;
const OTHER_WINDOW_WAIT_MS = 5000;

const recordedPort = (reader: Reader) => reader.get<{ port: number }>('SELECT port FROM gateway')?.port;

export const gatewayUrl = (port: number) => `http://127.0.0.1:${port}`;

/** The local endpoint. The window that holds its lock serves it; when that one goes, another binds the port. */
export class Gateway {
  private held?: { server: Server; release: Release; port: number };
  private electing?: Promise<void>;
  private closed = false;

  constructor(
    private readonly store: Store,
    private readonly listener: RequestListener,
    private readonly onPortChange: (tx: Transaction, port: number) => void,
  ) {}

  get serving(): boolean {
    return this.held !== undefined;
  }

  /** Starts serving, unless some window does. */
  elect(): Promise<void> {
    this.electing ??= this.takeOver().finally(() => {
      this.electing = undefined;
    });
    return this.electing;
  }

  /** The port to give to a new process. */
  async port(): Promise<number> {
    await this.elect();
    const port = await this.store.until(
      () => recordedPort(this.store.read),
      AbortSignal.timeout(OTHER_WINDOW_WAIT_MS),
    );
    if (port === undefined) throw new MusterError('launch-failed', 'gateway.noPort');
    return port;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.electing?.catch(() => {});
    this.held?.server.close().closeAllConnections();
    this.held?.release();
    this.held = undefined;
  }

  private record(port: number): Promise<void> {
    return this.store.write((tx) => {
      tx.run("INSERT OR REPLACE INTO gateway VALUES ('gateway', ?)", port);
      this.onPortChange(tx, port);
    });
  }

  private async takeOver(): Promise<void> {
    // A store that went back, after damage, may have lost the port that this window serves.
    if (this.held && recordedPort(this.store.read) !== this.held.port) return this.record(this.held.port);

    const release = this.held || this.closed ? undefined : tryAcquire(this.store.lockPath('gateway'));
    if (!release) return;

    const server = createServer(this.listener);
    try {
      await this.store.refresh();
      const recorded = recordedPort(this.store.read);
      const port = await bind(server, recorded);
      if (port !== recorded) await this.record(port);
      this.held = { server, release, port };
    } catch (error) {
      server.close();
      release();
      throw error;
    }
  }
}

/** No other window can be on the recorded port while this one holds the lock, so whoever is, is a stranger. */
async function bind(server: Server, recorded: number | undefined): Promise<number> {
  for (let tries = 0; tries < BIND_TRIES; tries += 1) {
    const port = (tries < 10 ? recorded : undefined) ?? randomInt(...PORTS);
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      return port;
    } catch {
      // A dying window's socket may outlast its lock by a moment.
      if (port === recorded) await sleep(20);
    }
  }
  throw new MusterError('launch-failed', 'gateway.noPort');
}
