import * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import { describeFailure, type Translate } from '../locale/translator';
import type { InputOf, ResultOf } from '../protocol/action';
import type { Actions } from '../protocol/actions';

/** What activating the extension resolves to. */
export type MusterApi = {
  /** Runs an action, and shows no dialog. It rejects with an `Error` that is also a `Failure`. */
  call<Name extends keyof Actions>(
    name: Name,
    input: InputOf<Actions[Name]>,
  ): Promise<ResultOf<Actions[Name]>>;
  /** Fires after any commit, from any window. */
  onDidChange(listener: () => unknown, thisArg?: unknown, disposables?: Disposable[]): Disposable;
};

type Disposable = { dispose(): unknown };

/** What other extensions get; `muster.d.ts` copies the types above. If the store did not open, every call says why. */
export function createApi(starting: Promise<Engine>, t: Translate): MusterApi {
  const changed = new vscode.EventEmitter<void>();
  starting.then((engine) => engine.onChange(() => changed.fire())).catch(() => {});

  return {
    onDidChange: changed.event,
    async call(name, input) {
      try {
        return await (await starting).call(name, input);
      } catch (error) {
        const { message, ...fields } = describeFailure(t, error);
        throw Object.assign(new Error(message), fields);
      }
    },
  };
}
