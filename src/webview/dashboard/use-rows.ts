import { useEffect, useState } from 'preact/hooks';
import type { InputOf } from '../../protocol/action';
import type { Failure } from '../../protocol/errors';
import type { ViewActions } from '../../protocol/view';
import { type Answer, call } from '../host';

/**
 * An answer made from a dataset's rows, which are not in the store and so cannot be watched. It is asked
 * for again when `version` changes, and one request at a time, so that quick writes build no backlog.
 */
export function useRows<Name extends 'widgets.data' | 'datasets.rows'>(
  name: Name,
  input: InputOf<ViewActions[Name]>,
  version: unknown,
): Answer<Name> {
  const wanted = JSON.stringify([input, version]);
  const [state, setState] = useState<{ asked?: string; busy?: boolean; answer: Answer<Name> }>({
    answer: {},
  });

  useEffect(() => {
    if (state.busy || state.asked === wanted) return;
    setState({ ...state, asked: wanted, busy: true });
    call(name, input).then(
      (result) => setState({ asked: wanted, answer: { result } }),
      (failure: Failure) => setState({ asked: wanted, answer: { failure } }),
    );
  });
  return state.answer;
}
