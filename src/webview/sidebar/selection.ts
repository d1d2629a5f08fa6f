import type { Agent } from '../../protocol/agents';
import { useKept } from '../hooks';
import { runOn } from '../host';

export type Modifiers = Partial<Pick<MouseEvent, 'ctrlKey' | 'metaKey' | 'shiftKey'>>;

/** Selects as the editor's lists do: a click takes one, Ctrl or Cmd adds one, and Shift takes a range. */
export function useSelection(roster: Agent[]) {
  const [ids, setIds] = useKept<string[]>('selection', []);

  function select(id: string, { ctrlKey, metaKey, shiftKey }: Modifiers): void {
    const order = roster.map((agent) => agent.id);
    const anchor = ids.find((each) => order.includes(each));

    if (ctrlKey || metaKey) setIds(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
    else if (shiftKey && anchor) {
      const ends = [order.indexOf(anchor), order.indexOf(id)];
      setIds([...new Set([anchor, ...order.slice(Math.min(...ends), Math.max(...ends) + 1)])]);
    } else {
      setIds([id]);
      void runOn('showTerminal', id);
    }
  }

  return { selected: roster.filter(({ id }) => ids.includes(id)), select, clear: () => setIds([]) };
}
