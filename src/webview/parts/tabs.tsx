import type { ComponentChildren } from 'preact';
import type { MessageKey } from '../../protocol/errors';
import { t } from '../host';
import { Icon } from './controls';

type Props = {
  /** On a narrow page, a tab with an icon shows its label only while it is selected. */
  tabs: readonly { id: string; label: MessageKey; icon?: string }[];
  current: string;
  onChange(id: string): void;
  children: ComponentChildren;
};

export function Tabs({ tabs, current, onChange, children }: Props) {
  function onKeyDown(event: KeyboardEvent): void {
    const list = event.currentTarget as HTMLElement;
    const at = tabs.findIndex(({ id }) => id === current);
    const right = list.matches(':dir(rtl)') ? -1 : 1;
    const index = { ArrowRight: at + right, ArrowLeft: at - right, Home: 0, End: -1 }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    const next = [...list.children].at(index % tabs.length) as HTMLElement;
    next.focus();
    next.click();
  }

  return (
    <>
      <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
        {tabs.map(({ id, label, icon }) => (
          <button
            key={id}
            id={`tab-${id}`}
            type="button"
            role="tab"
            title={icon && t(label)}
            aria-selected={id === current}
            tabIndex={id === current ? 0 : -1}
            onClick={() => onChange(id)}
          >
            {icon && <Icon name={icon} />}
            <span>{t(label)}</span>
          </button>
        ))}
      </div>
      <div class="tab-body" role="tabpanel" aria-labelledby={`tab-${current}`}>
        {children}
      </div>
    </>
  );
}
