import type { Usage } from '../../protocol/agents';
import { t } from '../host';

export function UsageText({ usage: { input, output, cost } }: { usage: Usage }) {
  if (input + output === 0) return null;
  return (
    <span title={t('usage.detail', { input, output })}>
      {cost === null
        ? t('usage.tokens', { tokens: input + output })
        : t('usage.withCost', { tokens: input + output, cost })}
    </span>
  );
}
