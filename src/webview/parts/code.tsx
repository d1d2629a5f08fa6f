import type { ComponentChildren } from 'preact';
import { scrollable } from '../focus';

type Props = { children: ComponentChildren; class?: string; dir?: 'ltr' | 'auto' };

/** A command, its output or a diff, which runs left to right in every language. */
export const Code = ({ children, class: more = '', dir = 'ltr' }: Props) => (
  <pre class={`code ${more}`} dir={dir} ref={scrollable}>
    {children}
  </pre>
);
