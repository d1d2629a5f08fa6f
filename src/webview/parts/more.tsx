import { t } from '../host';
import { LinkButton } from './controls';

/** The end of a list that has further pages. */
export function More({
  of: { hasMore, loadMore },
  label,
}: {
  of: { hasMore?: boolean; loadMore(): void };
  label?: string;
}) {
  return hasMore ? (
    <p>
      <LinkButton onClick={loadMore}>{label ?? t('list.more')}</LinkButton>
    </p>
  ) : null;
}
