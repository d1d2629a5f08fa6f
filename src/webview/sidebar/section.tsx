import type { ComponentChildren } from 'preact';
import { useKept } from '../hooks';
import { Badge, Icon } from '../parts/controls';

type Props = {
  name: string;
  title: string;
  count?: number;
  actions?: ComponentChildren;
  children: ComponentChildren;
};

/** A pane of the sidebar that folds, like the editor's own. */
export function Section({ name, title, count, actions, children }: Props) {
  const [open, setOpen] = useKept(`${name}Open`, true);
  return (
    <section class={`section ${name}${open ? ' open' : ''}`} aria-label={title}>
      <div class="section-head">
        <h2>
          <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
            <Icon name={open ? 'chevron-down' : 'chevron-right'} />
            {title}
            {count ? <Badge count={count} /> : null}
          </button>
        </h2>
        {actions}
      </div>
      {open && children}
    </section>
  );
}
