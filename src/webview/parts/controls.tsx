// The only file that knows the toolkit, which is no longer maintained.
import {
  provideVSCodeDesignSystem,
  vsCodeBadge,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeTextArea,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { type ComponentChildren, h } from 'preact';
import { start } from '../host';

provideVSCodeDesignSystem().register(
  vsCodeBadge(),
  vsCodeButton(),
  vsCodeCheckbox(),
  vsCodeTextArea(),
  vsCodeTextField(),
);

const element = (tag: string, props: object, ...children: ComponentChildren[]) =>
  h(tag, props as never, ...children);

/** Spinners that turn together share their frames. */
function keepInStep({ target }: AnimationEvent): void {
  for (const animation of (target as Element).getAnimations()) animation.startTime = 0;
}

export function Icon({ name, spin }: { name: string; spin?: boolean }) {
  const classes = `codicon codicon-${name}${spin ? ' codicon-modifier-spin' : ''}`;
  return <span class={classes} aria-hidden="true" onAnimationStart={keepInStep} />;
}

type Pressable = { onClick(event: MouseEvent): void; disabled?: boolean };

/**
 * A click on a control is not also a click on the row that holds it, and a disabled control takes none. It can
 * still hold the focus, as it often does while what it began is under way.
 */
const pressing = ({ onClick, disabled = false }: Pressable) => ({
  'aria-disabled': disabled,
  onClick(event: MouseEvent) {
    event.stopPropagation();
    if (!disabled) onClick(event);
  },
});

export function Button(
  props: Pressable & { children: ComponentChildren; secondary?: boolean; danger?: boolean; title?: string },
) {
  const appearance = props.secondary ? 'secondary' : 'primary';
  return element(
    'vscode-button',
    { ...pressing(props), appearance, title: props.title, class: props.danger ? 'danger' : undefined },
    props.children,
  );
}

/** Not the toolkit's, which puts its name on an element that has no role. */
export function IconButton(props: Pressable & { icon: string; label: string }) {
  const { icon, label } = props;
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} {...pressing(props)}>
      <Icon name={icon} />
    </button>
  );
}

export function LinkButton(props: Pressable & { children: ComponentChildren; title?: string }) {
  return (
    <button type="button" class="link" title={props.title} {...pressing(props)}>
      {props.children}
    </button>
  );
}

export const Badge = ({ count }: { count: number }) =>
  element('vscode-badge', {}, count.toLocaleString(start.language));

export function Checkbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}) {
  const changed = (event: Event) => {
    const now = (event.target as HTMLInputElement).checked;
    if (now !== checked) onChange(now);
  };
  return element('vscode-checkbox', { checked, onchange: changed }, label);
}

type Field = {
  label: string;
  /** Without this, the label is the placeholder. */
  showLabel?: boolean;
  /** For a place too narrow for the label. */
  placeholder?: string;
  value: string;
  /** For a branch or a pattern. Other text takes the direction of its first letter. */
  ltr?: boolean;
  /** Takes the focus when it appears. */
  focused?: boolean;
  onInput(value: string): void;
  /** Enter, or in a text area Enter without Shift. */
  onEnter?(): void;
  onEscape?(): void;
};

/** The toolkit's control has something to focus only once it has drawn itself. */
const takeFocus = (control: HTMLElement | null) => queueMicrotask(() => control?.focus());

function field(
  tag: string,
  { label, showLabel, placeholder = label, value, ltr, focused, onInput, onEnter, onEscape }: Field,
  props: object,
  extra?: ComponentChildren,
) {
  function onKeyDown(event: KeyboardEvent): void {
    // Enter also confirms what an input method has composed.
    if (event.isComposing) return;
    if (event.key === 'Escape') onEscape?.();
    if (event.key !== 'Enter' || event.shiftKey || !onEnter) return;
    event.preventDefault();
    onEnter();
  }

  return element(
    tag,
    {
      ...{ ...props, value, onKeyDown },
      ref: focused ? takeFocus : undefined,
      'aria-label': label,
      class: `field${showLabel ? '' : ' unlabelled'}${ltr ? ' ltr' : ''}`,
      placeholder: showLabel ? undefined : placeholder,
      onInput: (event: Event) => onInput((event.target as HTMLInputElement).value),
    },
    // The toolkit overwrites `aria-label`, at first with this text, which may be hidden.
    label,
    extra,
  );
}

export function TextField(props: Field & { icon?: string }) {
  const icon = props.icon && <span slot="start" class={`codicon codicon-${props.icon}`} aria-hidden="true" />;
  return field('vscode-text-field', props, {}, icon);
}

export function TextArea(props: Field & { rows: number }) {
  return field('vscode-text-area', props, { rows: props.rows, resize: 'vertical' });
}

type Choice = {
  label: string;
  value: string;
  options: { value: string; label: string }[];
  onChange(value: string): void;
};

/** The browser's own list, as the toolkit's loses its value when its options arrive later. */
export function Select({ label, value, options, onChange }: Choice) {
  return (
    <label class="select">
      {label}
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}
