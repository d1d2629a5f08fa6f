import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from '@tanstack/virtual-core';
import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { moveBetweenRows } from '../focus';

type Props<Item> = {
  label: string;
  items: Item[];
  rowHeight: number;
  row(item: Item): ComponentChildren;
  onNearEnd?(): void;
};

/** Draws only the rows in view. Rows may differ from `rowHeight`, which is a first guess. */
export function VirtualList<Item extends { id: string }>({
  label,
  items,
  rowHeight,
  row,
  onNearEnd,
}: Props<Item>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, setDrawn] = useState({});

  const options = {
    count: items.length,
    overscan: 8,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    getItemKey: (index: number) => items[index]?.id ?? index,
    onChange: () => setDrawn({}),
    ...{ observeElementRect, observeElementOffset, scrollToFn: elementScroll },
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, HTMLLIElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());

  const visible = virtualizer.getVirtualItems();
  const nearEnd = (visible.at(-1)?.index ?? -1) >= items.length - 1;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  });

  return (
    <div class="scroller" ref={scroller}>
      <ul
        class="virtual"
        aria-label={label}
        onKeyDown={moveBetweenRows}
        style={{ blockSize: `${virtualizer.getTotalSize()}px` }}
      >
        {visible.map(({ index, key, start }) => (
          <li
            key={key}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            ref={virtualizer.measureElement}
            style={{ transform: `translateY(${start}px)` }}
          >
            {row(items[index] as Item)}
          </li>
        ))}
      </ul>
    </div>
  );
}
