import type { Agent, Scope } from '../../protocol/agents';
import { lastPart } from '../format';
import { useKept, usePages } from '../hooks';
import { t } from '../host';
import { TextField } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { Portrait } from '../parts/portrait';
import { ReopenButton, ReopenFailure } from '../parts/reopen';
import { VirtualList } from '../parts/virtual-list';
import { Section } from './section';

export function Archive({ scope }: { scope: Scope }) {
  const [query, setQuery] = useKept('archiveQuery', '');
  const { items, failure, loadMore } = usePages('agents.list', {
    state: 'archived',
    scope,
    query,
    limit: 30,
  });
  if (query === '' && !items?.length) return null;

  return (
    <Section name="archive" title={t('archive.title')}>
      <div class="inset">
        <TextField
          icon="search"
          label={t('archive.search')}
          value={query}
          onInput={setQuery}
          onEscape={() => setQuery('')}
        />
        <ErrorLine failure={failure} />
        {items?.length === 0 && <p class="muted no-match">{t('archive.noMatch')}</p>}
      </div>
      <VirtualList
        label={t('archive.title')}
        items={items ?? []}
        rowHeight={44}
        row={(agent) => <Row agent={agent} />}
        onNearEnd={loadMore}
      />
    </Section>
  );
}

function Row({ agent: { id, name, cwd, project, worktree } }: { agent: Agent }) {
  const folder = worktree ? `${lastPart(project)} · ${worktree.branch}` : lastPart(cwd);
  return (
    <div class="archived" data-agent={id}>
      <div class="line">
        <Portrait id={id} />
        <div class="grow">
          <div class="clipped" dir="auto" title={name}>
            {name}
          </div>
          <div class="clipped muted small" title={cwd}>
            <bdi>{folder}</bdi>
          </div>
        </div>
        <ReopenButton id={id} />
      </div>
      <ReopenFailure id={id} />
    </div>
  );
}
