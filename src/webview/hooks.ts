import { useEffect, useRef, useState } from 'preact/hooks';
import type { InputOf, Page, ResultOf } from '../protocol/action';
import type { Failure } from '../protocol/errors';
import type { PageScreen, ViewActions } from '../protocol/view';
import { type Answer, call, editor, start, watch } from './host';

type Name = keyof ViewActions;

/** The action's live answer. The last one stays on screen while new input is being answered. */
export function useWatch<N extends Name>(name: N, input: InputOf<ViewActions[N]>): Answer<N> {
  const [answer, setAnswer] = useState<Answer<N>>({});
  const key = JSON.stringify(input);
  useEffect(() => watch(name, JSON.parse(key), setAnswer), [name, key]);
  return answer;
}

/**
 * The answer of an action that reads git or a dataset's rows, and so cannot be watched. It is asked for
 * again when `version` changes, and one request at a time, so that quick changes build no backlog.
 */
export function useAnswer<N extends Name>(
  name: N,
  input: InputOf<ViewActions[N]>,
  version?: unknown,
): Answer<N> {
  const wanted = JSON.stringify([input, version]);
  const [state, setState] = useState<{ asked?: string; busy?: boolean; answer: Answer<N> }>({ answer: {} });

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

type ItemOf<N extends Name> = ResultOf<ViewActions[N]> extends Page<infer Item> ? Item : never;

/** A live list, which grows by a page when `loadMore` is called. */
export function usePages<N extends Name>(name: N, input: InputOf<ViewActions[N]>) {
  const [list, setList] = useState<{ items?: ItemOf<N>[]; failure?: Failure; hasMore?: boolean }>({});
  const loadMore = useRef(() => {});
  const key = JSON.stringify(input);

  useEffect(() => {
    const pages: { cursor: string | null; stop(): void; page?: Page<ItemOf<N>> }[] = [];

    function follow(index: number, cursor: string | null): void {
      pages[index]?.stop();
      const stop = watch(name, { ...JSON.parse(key), cursor }, ({ result, failure }) => {
        if (failure) return setList({ failure });
        const page = result as unknown as Page<ItemOf<N>>;
        pages[index] = { cursor, stop, page };

        // A change to one page moves where the next begins.
        const following = pages[index + 1];
        if (page.next === null) for (const dropped of pages.splice(index + 1)) dropped.stop();
        else if (following && following.cursor !== page.next) return follow(index + 1, page.next);
        setList({
          items: pages.flatMap((each) => each.page?.items ?? []),
          hasMore: pages.at(-1)?.page?.next !== null,
        });
      });
      pages[index] = { ...pages[index], cursor, stop };
    }

    follow(0, JSON.parse(key).cursor ?? null);
    loadMore.current = () => {
      const next = pages.at(-1)?.page?.next;
      if (next) follow(pages.length, next);
    };
    return () => {
      for (const page of pages) page.stop();
    };
  }, [name, key]);

  return { ...list, loadMore: () => loadMore.current() };
}

/** State that outlasts the webview, which the editor destroys whenever it is hidden. */
export function useKept<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => (editor.getState()?.[key] as Value | undefined) ?? initial);
  return [
    value,
    (next) => {
      editor.setState({ ...editor.getState(), [key]: next });
      setValue(next);
    },
  ];
}

/** Where in its page the user is. A new visit starts where it was sent, and a reload goes on from here. */
export function useRoute<Page extends PageScreen>(screen: Page): [Page, (change: Partial<Page>) => void] {
  const [page, setPage] = useState(() => {
    const kept = editor.getState();
    const current = kept?.visit === start.visit ? (kept.page as Page) : screen;
    editor.setState({ ...kept, visit: start.visit, page: current });
    return current;
  });

  function go(change: Partial<Page>): void {
    const next = { ...(editor.getState()?.page as Page), ...change };
    editor.setState({ ...editor.getState(), page: next });
    setPage(next);
  }
  return [page, go];
}

/** Runs what the user asked for, and keeps whether it is under way and how it failed. */
export function useAttempt() {
  const [state, setState] = useState<{ busy: boolean; failure?: Failure }>({ busy: false });
  return {
    ...state,
    run(work: () => Promise<unknown>): void {
      setState({ busy: true });
      work().then(
        () => setState({ busy: false }),
        (failure: Failure) => setState({ busy: false, failure }),
      );
    },
  };
}
