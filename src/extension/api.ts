import * as vscode from 'vscode';
import type { Engine } from '../engine/engine';
import { describeFailure, type Translate } from '../locale/translator';
import type { Call } from '../protocol/action';
import type { Actions } from '../protocol/actions';

export type MusterApi = { call: Call<Actions>; onDidChange: vscode.Event<void> };

/** What other extensions get. If the store could not be opened, every call says why. */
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
