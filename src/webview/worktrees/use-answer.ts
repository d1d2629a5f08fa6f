import { useEffect, useState } from 'preact/hooks';
import type { InputOf } from '../../protocol/action';
import type { ViewActions } from '../../protocol/view';
import { type Answer, call } from '../host';

/** The answer of an action that runs git, and so cannot be watched. It is asked again when `version` changes. */
export function useAnswer<Name extends keyof ViewActions>(
  name: Name,
  input: InputOf<ViewActions[Name]>,
  version?: unknown,
) {
  const [answer, setAnswer] = useState<Answer<Name>>({});
  const key = JSON.stringify([input, version]);
  useEffect(() => {
    let current = true;
    call(name, JSON.parse(key)[0]).then(
      (result) => current && setAnswer({ result }),
      (failure) => current && setAnswer({ failure }),
    );
    return () => {
      current = false;
    };
  }, [name, key]);
  return answer;
}
