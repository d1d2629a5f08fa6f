import { isolate as isolateAs } from '../locale/bidi';
import { createTranslator } from '../locale/translator';
import type { Call, InputOf, ResultOf } from '../protocol/action';
import type { Failure } from '../protocol/errors';
import type { AgentCommand, ViewActions, ViewAnswer, ViewRequest, ViewStart } from '../protocol/view';

declare function acquireVsCodeApi(): {
  postMessage(request: ViewRequest): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

export const editor = acquireVsCodeApi();
export const start: ViewStart = JSON.parse(document.getElementById('start')?.textContent ?? '');
export const t = createTranslator(start.language, start.catalogue);

/** Keeps the direction of a text that is in no message: its own, or left to right for a `command`. */
export const isolate = (text: string, kind: 'text' | 'command' = 'text') =>
  document.dir === 'rtl' ? isolateAs(kind, text) : text;

const waiting = new Map<number, (answer: ViewAnswer) => void>();
let nextId = 0;

window.addEventListener('message', ({ data }: MessageEvent<ViewAnswer>) => waiting.get(data.id)?.(data));

function request(
  type: 'call' | 'watch',
  name: string,
  input: unknown,
  onAnswer: (answer: ViewAnswer) => void,
) {
  const id = nextId++;
  waiting.set(id, onAnswer);
  editor.postMessage({ type, id, name, input });
  return id;
}

/** Rejects with a `Failure`. */
export const call: Call<ViewActions> = (name, input) =>
  new Promise((resolve, reject) => {
    request('call', name, input, ({ id, result, failure }) => {
      waiting.delete(id);
      if (failure) reject(failure);
      else resolve(result as never);
    });
  });

export type Answer<Name extends keyof ViewActions> = {
  result?: ResultOf<ViewActions[Name]>;
  failure?: Failure;
};

/** Gives the action's answer now, and whenever it changes. Returns the way to stop. */
export function watch<Name extends keyof ViewActions>(
  name: Name,
  input: InputOf<ViewActions[Name]>,
  onAnswer: (answer: Answer<Name>) => void,
): () => void {
  const id = request('watch', name, input, onAnswer as (answer: ViewAnswer) => void);
  return () => {
    waiting.delete(id);
    editor.postMessage({ type: 'unwatch', id });
  };
}

export const runOn = (command: AgentCommand, ...agentIds: string[]) =>
  call('editor.runOn', { command, agentIds });

export function openAgent(id: string, tab: string, at?: string): void {
  void call('editor.openPage', { page: { kind: 'agent', id, tab, at } });
}
