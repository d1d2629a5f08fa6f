type Props = { tabs: { id: string; label: string }[]; current: string; onChange(id: string): void };

export function Tabs({ tabs, current, onChange }: Props) {
  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const list = event.currentTarget as HTMLElement;
    const index = tabs.findIndex(({ id }) => id === current) + (list.matches(':dir(rtl)') ? -step : step);
    const next = list.children[(index + tabs.length) % tabs.length] as HTMLElement;
    next.focus();
    next.click();
  }

  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {tabs.map(({ id, label }) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === current}
          tabIndex={id === current ? 0 : -1}
          onClick={() => onChange(id)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
