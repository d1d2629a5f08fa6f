import { useEffect, useState } from 'preact/hooks';
import type { InputOf } from '../../protocol/action';
import type { ViewActions } from '../../protocol/view';
import type { Change } from '../../protocol/worktrees';
import { scrollable } from '../focus';
import { type Answer, call, isolate, t } from '../host';
import './worktrees.css';

const NAMED = 3;
const LISTED = 200;

/** A few files by name, for a sentence. */
export const someOf = (files: string[]) =>
  files.length > NAMED
    ? [...files.slice(0, NAMED), isolate(t('changes.others', { count: files.length - NAMED }))]
    : files;

export function FileList({ changes, planned }: { changes: Change[]; planned?: boolean }) {
  return (
    <ul class="file-list" ref={scrollable}>
      {changes.slice(0, LISTED).map(({ path, status }) => (
        <li key={path}>
          <bdi class="grow path" dir="ltr">
            {path}
          </bdi>
          <span class={`small ${status}`}>{t(planned ? `willChange.${status}` : `change.${status}`)}</span>
        </li>
      ))}
      {changes.length > LISTED && (
        <li class="muted">{t('changes.more', { count: changes.length - LISTED })}</li>
      )}
    </ul>
  );
}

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
