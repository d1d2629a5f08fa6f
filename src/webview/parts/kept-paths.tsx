import { call } from '../host';
import { LinkButton } from './controls';

/** The items of a list of the folders that a deletion leaves, each of which opens. */
export function KeptPaths({ paths }: { paths: string[] }) {
  return (
    <>
      {paths.map((path) => (
        <li key={path}>
          <LinkButton onClick={() => call('editor.openPath', { path })}>
            <bdi class="path" dir="ltr">
              {path}
            </bdi>
          </LinkButton>
        </li>
      ))}
    </>
  );
}
