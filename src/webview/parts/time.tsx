import { t } from '../host';

export const Time = ({ at }: { at: string }) => (
  <time class="muted" dateTime={at}>
    {t('time.short', { date: Date.parse(at) })}
  </time>
);
