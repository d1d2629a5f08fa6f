import type { InputOf, ResultOf } from '../protocol/action';
import type { Actions } from '../protocol/actions';
import type { Store } from '../storage/store';

/**
 * Makes the function that answers an action which only reads, and answers it again whenever a commit
 * to a table that it read has changed the answer. That function returns the way to stop.
 */
export function watchQuery(store: Store, run: (name: string, input: unknown) => unknown) {
  return <Name extends keyof Actions>(
    name: Name,
    input: InputOf<Actions[Name]>,
    onResult: (result: ResultOf<Actions[Name]>) => void,
    onError: (error: unknown) => void,
  ): (() => void) => {
    const tables = new Set<string>();
    let last: string | undefined;

    function answer(): void {
      try {
        const result = store.track(tables, () => run(name, input));
        const json = JSON.stringify(result);
        if (json === last) return;
        last = json;
        onResult(result as ResultOf<Actions[Name]>);
      } catch (error) {
        last = undefined;
        onError(error);
      }
    }

    answer();
    return store.onChange((changed) => {
      if ([...tables].some(changed)) answer();
    });
  };
}
