import { Worker } from 'node:worker_threads';
import { DamagedStore } from './failure';
import type { Answer, Jobs, Source } from './snapshot-worker';

export type { Source };

type Input<Name extends keyof Jobs> = Parameters<Jobs[Name]>[1];
type Output<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

/** Runs one job in a thread of its own, so that the editor does not stall, and its memory goes with it. */
export async function inWorker<Name extends keyof Jobs>(
  { directory, version, wasmPath, workerPath }: Source,
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  const answer = await new Promise<Answer>((resolve, reject) => {
    let sent: Answer | undefined;
    new Worker(workerPath, { workerData: [name, { directory, version, wasmPath }, input], execArgv: [] })
      .on('message', (message) => {
        sent = message;
      })
      .on('error', reject)
      .on('exit', (code) => (sent ? resolve(sent) : reject(new Error(`a worker exited with ${code}`))));
  });
  if ('result' in answer) return answer.result as Output<Name>;

  const { message, code, damaged } = answer.failure;
  throw damaged ? new DamagedStore(message) : Object.assign(new Error(message), { code });
}
