import type { ComponentChildren } from 'preact';
import type { Failure } from '../../protocol/errors';
import { Icon } from './controls';

export function ErrorLine({
  failure,
  children,
}: {
  failure: Failure | undefined;
  children?: ComponentChildren;
}) {
  if (!failure || failure.code === 'cancelled') return null;
  return (
    <p class="error-line" role="alert">
      {children ?? failure.message}
    </p>
  );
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
