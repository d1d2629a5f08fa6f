import type { ComponentChildren } from 'preact';
import { scrollable } from '../focus';

type Props = { children: ComponentChildren; class?: string; dir?: 'ltr' | 'auto' };

/** A command, its output or a diff, which runs left to right in every language. */
export const Code = ({ children, class: more = '', dir = 'ltr' }: Props) => (
  <pre class={`code ${more}`} dir={dir} ref={scrollable}>
    {children}
  </pre>
);

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed' };

/** Lines as a patch has them: each starts with `+`, `-` or a space, or with `@@` where some are left out. */
export const Patch = ({ lines }: { lines: string[] }) => (
  <Code class="diff">
    {lines.map((line, index) => (
      <span key={index} class={KINDS[line.charAt(0)]}>
        {line.startsWith('@@') ? '…' : `${line.charAt(0).replace('-', '−')} ${line.slice(1)}`}
      </span>
    ))}
  </Code>
);
