const CONTROL = 'button, a, input, select, summary, vscode-button, vscode-checkbox, .field';

/**
 * When the focused element goes, focus moves to the row or group that has taken its place, or else to the one
 * around it. It never moves to a control, where a second Enter could allow or delete the next thing.
 */
export function keepFocus(root: HTMLElement): void {
  let trail: { element: Element; parent: HTMLElement; index: number }[] = [];

  root.addEventListener('focusin', ({ target }) => {
    trail = [];
    for (let element = target as Element; element !== root && element.parentElement; ) {
      const parent = element.parentElement;
      trail.push({ element, parent, index: [...parent.children].indexOf(element) });
      element = parent;
    }
  });

  function refocus(): void {
    if (!document.hasFocus() || document.activeElement !== document.body) return;
    const last = trail[0]?.element;
    const heir = last?.isConnected
      ? last
      : trail
          .map(({ element, parent, index }) =>
            element.isConnected ? element : (parent.children[index] ?? parent.lastElementChild),
          )
          .find((each) => each && each.clientHeight > 0 && !each.closest(CONTROL));
    if (!(heir instanceof HTMLElement)) return;
    if (!heir.matches(`${CONTROL}, [tabindex]`)) {
      heir.tabIndex = -1;
      heir.addEventListener('blur', () => heir.removeAttribute('tabindex'), { once: true });
    }
    heir.focus({ preventScroll: true });
  }

  new MutationObserver(() => trail[0]?.element.isConnected === false && refocus()).observe(root, {
    childList: true,
    subtree: true,
  });
  // The editor gives the focus back to the webview, but not to the element that had it. A click chooses for itself.
  window.addEventListener('focus', () => setTimeout(refocus));
  window.addEventListener('pointerdown', ({ target }) => {
    if (!trail[0]?.element.contains(target as Node)) trail = [];
  });
}

/** For a list's `onKeyDown`: Up and Down go to the first button of the next row. */
export function moveBetweenRows(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const target = event.target as Element;
  if (!step || target.closest('.field, pre, dialog')) return;
  const rows = [...(event.currentTarget as Element).children];
  event.preventDefault();
  rows[rows.findIndex((row) => row.contains(target)) + step]?.querySelector('button')?.focus();
}

const overflowing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollHeight > target.clientHeight) target.setAttribute('tabindex', '0');
    else target.removeAttribute('tabindex');
  }
});

/** A `ref` for a box of limited height, which is a tab stop only while it has something to scroll. */
export function scrollable(element: HTMLElement | null) {
  if (!element) return;
  overflowing.observe(element);
  return () => overflowing.unobserve(element);
}
