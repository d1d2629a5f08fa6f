import { useState } from 'preact/hooks';
import type { Agent, Scope } from '../../protocol/agents';
import { folderOf } from '../folder-name';
import { lastPart } from '../format';
import { useKept, usePages } from '../hooks';
import { openAgent, t } from '../host';
import { IconButton, TextField } from '../parts/controls';
import { DeleteDialog } from '../parts/delete-dialog';
import { ErrorLine } from '../parts/notice';
import { Portrait } from '../parts/portrait';
import { isReopening, ReopenButton, ReopenFailure } from '../parts/reopen';
import { VirtualList } from '../parts/virtual-list';
import { agentMenu } from './menus';
import { Section } from './section';

export function Archive({ scope }: { scope: Scope }) {
  // Outside the list, whose row goes before the dialog has finished.
  const [deleting, setDeleting] = useState<Agent>();
  return (
    <>
      <ArchiveList scope={scope} onDelete={setDeleting} />
      {deleting && <DeleteDialog agent={deleting} onClose={() => setDeleting(undefined)} />}
    </>
  );
}

function ArchiveList({ scope, onDelete }: { scope: Scope; onDelete(agent: Agent): void }) {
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
          placeholder={t('archive.searchShort')}
          value={query}
          onInput={setQuery}
          onEscape={() => setQuery('')}
        />
        <ErrorLine failure={failure} />
        {items?.length === 0 && (
          <p class="muted no-match" role="status">
            {t('archive.noMatch')}
          </p>
        )}
      </div>
      <VirtualList
        label={t('archive.title')}
        items={items ?? []}
        rowHeight={44}
        row={(agent) => <Row agent={agent} onDelete={() => onDelete(agent)} />}
        onNearEnd={loadMore}
      />
    </Section>
  );
}

function Row({ agent, onDelete }: { agent: Agent; onDelete(): void }) {
  const { id, name, cwd, project, worktree } = agent;
  const folder = worktree ? `${lastPart(project)} · ${worktree.branch}` : folderOf(agent);
  return (
    <div class="archived" data-agent={id} data-vscode-context={agentMenu(agent)}>
      <div class="line">
        <Portrait id={id} />
        <button
          type="button"
          class="grow"
          title={t('card.page')}
          onClick={() => openAgent(id, 'conversation')}
        >
          <span class="block clipped" dir="auto">
            {name}
          </span>
          <span class="block clipped muted small" dir="ltr" title={cwd}>
            {folder}
          </span>
        </button>
        <ReopenButton id={id} />
        <IconButton icon="close" label={t('archive.delete')} disabled={isReopening()} onClick={onDelete} />
      </div>
      <ReopenFailure id={id} />
    </div>
  );
}
