import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Failure } from '../../protocol/errors';
import { announce } from '../announce';
import { Icon } from './controls';

export function ErrorLine({
  failure,
  children,
}: {
  failure: Failure | undefined;
  children?: ComponentChildren;
}) {
  if (!failure || failure.code === 'cancelled') return null;
  return <Problem role="alert">{children ?? failure.message}</Problem>;
}

/** Something that went wrong. Without a role it is on record, and no news. */
export function Problem({ role, children }: { role?: 'alert'; children: ComponentChildren }) {
  return (
    <p class="notice error-line" role={role}>
      <Icon name="error" />
      <span>{children}</span>
    </p>
  );
}

/** How what the user asked for has ended. */
export function Outcome({ text }: { text: string }) {
  useEffect(() => announce('outcome', text), [text]);
  return <Notice icon="check">{text}</Notice>;
}

export function Notice({
  icon,
  warning,
  children,
}: {
  icon: string;
  warning?: boolean;
  children: ComponentChildren;
}) {
  return (
    <p class={warning ? 'notice warning' : 'notice'}>
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}
