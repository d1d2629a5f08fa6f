import type { ComponentChildren } from 'preact';

/** Stands for an element in a message. Nobody's text can hold it. */
export const SLOT = '\0';

/** A whole message, with an element wherever its language puts `SLOT`. */
export function Sentence({ text, children }: { text: string; children: ComponentChildren }) {
  const [before, after] = text.split(SLOT);
  return (
    <>
      {before}
      {children}
      {after}
    </>
  );
}
