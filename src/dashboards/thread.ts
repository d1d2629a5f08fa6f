import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { asMusterError, MusterError } from '../protocol/errors';
import type { Tasks } from './worker';

const LINGER_MS = 10_000;

/** Runs tasks one at a time in a worker, which exists only while it is in use. */
export function createThread(script: string) {
  const inTurn = pLimit(1);
  let worker: Worker | undefined;
  let timer: NodeJS.Timeout | undefined;

  function end(): void {
    clearTimeout(timer);
    void worker?.terminate();
    worker = undefined;
  }

  const run = <Name extends keyof Tasks>(name: Name, ...args: Parameters<Tasks[Name]>) =>
    inTurn(async (): Promise<ReturnType<Tasks[Name]>> => {
      clearTimeout(timer);
      worker ??= new Worker(script);
      worker.postMessage([name, args]);

      const [{ result, failure }] = await once(worker, 'message').catch((error) => {
        end();
        throw asMusterError(error, 'storage-failed', 'dataset.failed');
      });
      timer = setTimeout(end, LINGER_MS);
      if (failure) throw new MusterError(...(failure as ConstructorParameters<typeof MusterError>));
      return result;
    });

  return { run, stop: () => inTurn(end) };
}
