import type { Change } from '../../protocol/worktrees';
import { scrollable } from '../focus';
import { isolate, t } from '../host';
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
