import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const LISTEN_LOOK_MS = 20;
const SIGNAL_AGAIN_MS = 100;

/** The run's app server, which holds the conversation and runs the model's commands. */
export function startServer(command: string, args: string[], socket: string) {
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const server = spawn(command, ['app-server', '--listen', `unix://${socket}`, ...args], {
    env,
    stdio: 'ignore',
  });
  const exited = once(server, 'exit').catch(() => {});

  return {
    exited,

    async listening(): Promise<void> {
      while (!existsSync(socket)) await sleep(LISTEN_LOOK_MS);
    },

    /** After one signal the server lets its turns run on. The second ends them. */
    async stop(): Promise<void> {
      server.kill();
      const again = setInterval(() => server.kill(), SIGNAL_AGAIN_MS);
      await exited;
      clearInterval(again);
    },
  };
}
