import { useEffect, useRef } from 'preact/hooks';
import { t } from './host';

const GATHER_MS = 1000;
const MOST_TOLD = 3;

const region = Object.assign(document.createElement('div'), { className: 'unseen', ariaLive: 'polite' });
document.body.append(region);
const gathered = new Map<string, string>();

/** Tells a screen reader. News that comes together is told together, and only the latest about each subject. */
export function announce(subject: string, text: string): void {
  // With the focus elsewhere, the editor's notifications speak, and each open view would repeat them.
  if (!document.hasFocus()) return;
  if (gathered.size === 0) setTimeout(speak, GATHER_MS);
  gathered.set(subject, text);
}

function speak(): void {
  const texts =
    gathered.size > MOST_TOLD ? [t('announce.many', { count: gathered.size })] : gathered.values();
  // New elements, so that the same words are told again.
  region.replaceChildren(
    ...[...texts].map((textContent) => Object.assign(document.createElement('p'), { textContent })),
  );
  gathered.clear();
}

/** Announces each subject whose text is new or has changed. What is there at first is no news. */
export function useNews(news: [subject: string, text: string][] | undefined): void {
  const known = useRef<Map<string, string> | undefined>(undefined);
  useEffect(() => {
    if (!news) return;
    for (const [subject, text] of news)
      if (known.current && known.current.get(subject) !== text) announce(subject, text);
    known.current = new Map(news);
  });
}
