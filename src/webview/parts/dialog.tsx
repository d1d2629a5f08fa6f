import type { ComponentChildren } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef } from 'preact/hooks';
import { call, start, t } from '../host';
import { Button } from './controls';

type Props = {
  title: string;
  children: ComponentChildren;
  /** The buttons after Cancel. */
  actions: ComponentChildren;
  /** Stays in view above the buttons, however long the body is. */
  footer?: ComponentChildren;
  /** While it is busy it cannot be cancelled, as that would no longer be true. */
  busy?: boolean;
  onCancel(): void;
};

/**
 * A modal dialog. Focus starts on Cancel, stays inside, and goes back afterwards. `showModal` would take the page
 * out of the accessibility tree, and Orca then loses its place and says nothing of the dialog.
 */
export function Dialog({ title, children, actions, footer, busy, onCancel }: Props) {
  const backdrop = useRef<HTMLDivElement>(null);
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const focusCancel = () => dialog.current?.querySelector<HTMLElement>('.dialog-foot vscode-button')?.focus();

  useLayoutEffect(() => {
    const element = dialog.current;
    const holdFocus = ({ target }: FocusEvent) => (target as Element).closest('dialog') || element?.focus();
    backdrop.current?.showPopover();
    element?.show();
    document.addEventListener('focusin', holdFocus);
    // The toolkit's button has something to focus only once it has drawn itself.
    queueMicrotask(focusCancel);
    return () => {
      document.removeEventListener('focusin', holdFocus);
      element?.close();
    };
  }, []);

  // In a narrow window the editor lets a page run off the screen, rather than shrink the side bar.
  useEffect(() => {
    if (!dialog.current || start.screen.kind === 'sidebar') return;
    const observer = new IntersectionObserver(
      (entries) => {
        const cutOff = entries.some(
          ({ isIntersecting, intersectionRect, boundingClientRect }) =>
            isIntersecting && intersectionRect.width < boundingClientRect.width - 1,
        );
        if (cutOff) void call('editor.makeRoom', {}).then(focusCancel);
      },
      { threshold: [0, 1] },
    );
    observer.observe(dialog.current);
    return () => observer.disconnect();
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape' && !event.isComposing) {
      event.preventDefault();
      if (!busy) onCancel();
    }
    if (event.key !== 'Tab') return;
    // The browser would let Tab leave the webview for the rest of the editor.
    const ends = ['.dialog-body', '.dialog-foot > .buttons > :last-child'].map((selector) =>
      dialog.current?.querySelector<HTMLElement>(selector),
    );
    const [to, from] = event.shiftKey ? ends.reverse() : ends;
    if (event.target !== from) return;
    event.preventDefault();
    to?.focus();
  }

  // The editor may focus a webview without focusing anything in it.
  useLayoutEffect(() => {
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  });

  return (
    <div ref={backdrop} class="backdrop" popover="manual" tabIndex={-1}>
      <dialog
        ref={dialog}
        tabIndex={-1}
        aria-modal="true"
        aria-labelledby={titleId}
        aria-describedby={`${titleId}-body`}
      >
        <h2 id={titleId} title={title}>
          {title}
        </h2>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
        <div id={`${titleId}-body`} class="dialog-body stack" tabIndex={0}>
          {children}
        </div>
        <div class="dialog-foot stack">
          {footer}
          <div class="buttons">
            <Button secondary disabled={busy} onClick={onCancel}>
              {t('button.cancel')}
            </Button>
            {actions}
          </div>
        </div>
      </dialog>
    </div>
  );
}
