import { useState } from 'preact/hooks';
import type { Dataset, Widget } from '../../protocol/dashboards';
import type { TabProps } from '../agent-page/tab';
import { useAnswer, useAttempt, useWatch } from '../hooks';
import { call, t } from '../host';
import { Confirm } from '../parts/confirm';
import { Button, Icon, IconButton } from '../parts/controls';
import { ErrorLine, Notice } from '../parts/notice';
import { CellTable, formatCell } from './cells';
import { Chart, ChartTable } from './chart';
import { ImportDialog } from './import-dialog';
import './dashboard.css';

export function Dashboard({ agent: { id: agentId }, at, onMove }: TabProps) {
  const datasets = useWatch('datasets.list', { agentId }).result?.items;
  const widgets = useWatch('widgets.list', { agentId }).result?.items ?? [];
  const [importing, setImporting] = useState<string | null>(null);
  const [notes, setNotes] = useState<string[]>([]);

  return (
    <div class="scroller">
      <div class="column stack loose">
        {widgets.length > 0 && (
          <div class="widgets">
            {widgets.map((widget) => {
              const dataset = datasets?.find(({ id }) => id === widget.datasetId);
              return dataset && <WidgetBox key={widget.id} widget={widget} dataset={dataset} />;
            })}
          </div>
        )}

        <section class="stack">
          <div class="line wrap">
            <h2 class="grow">{t('dataset.title')}</h2>
            <Button
              secondary
              onClick={async () => setImporting((await call('editor.chooseDataFile', {})).path)}
            >
              {t('import.button')}
            </Button>
          </div>
          {datasets?.length === 0 && <p class="muted">{t('dashboard.empty')}</p>}
          {notes.map((note) => (
            <Notice key={note} icon="info">
              {note}
            </Notice>
          ))}
          <ul class="rows">
            {datasets?.map((dataset) => (
              <DatasetRow
                key={dataset.id}
                dataset={dataset}
                widgets={widgets.filter(({ datasetId }) => datasetId === dataset.id).length}
                open={dataset.id === at}
                onToggle={() => onMove(dataset.id === at ? undefined : dataset.id)}
              />
            ))}
          </ul>
        </section>
      </div>

      {importing && (
        <ImportDialog
          agentId={agentId}
          path={importing}
          taken={datasets?.map(({ name }) => name) ?? []}
          onClose={(imported) => {
            setImporting(null);
            setNotes(imported?.notes ?? []);
            if (imported) onMove(imported.id);
          }}
        />
      )}
    </div>
  );
}

function Part({ which, shown, of }: { which: 'first' | 'last' | 'largest'; shown: number; of: number }) {
  return shown < of ? <p class="muted small">{t('widget.partial', { which, shown, of })}</p> : null;
}

function WidgetBox({ widget, dataset }: { widget: Widget; dataset: Dataset }) {
  const { id, title, kind } = widget;
  const { result: data, failure } = useAnswer('widgets.data', { id }, [widget, dataset.revision]);
  const attempt = useAttempt();

  function body() {
    if (!data) return null;
    if (data.kind === 'number') return <p class="figure">{formatCell(data.value)}</p>;
    if (data.of === 0) return <p class="muted">{t('widget.noRows')}</p>;
    return data.kind === 'table' ? (
      <>
        <CellTable label={title} {...data} />
        <Part which="last" shown={data.rows.length} of={data.of} />
      </>
    ) : (
      <>
        <Chart title={title} xName={widget.x ?? ''} data={data} />
        <ChartTable title={title} xName={widget.x ?? ''} data={data} />
        {data.kind === 'bar' && (
          <Part which={data.xType === 'text' ? 'largest' : 'last'} shown={data.x.length} of={data.of} />
        )}
      </>
    );
  }

  return (
    <article class={`box stack tight widget widget-${kind}`}>
      <div class="line">
        <h2 class="grow clipped" dir="auto" title={title}>
          {title}
        </h2>
        <IconButton
          icon="close"
          label={t('widget.delete')}
          onClick={() => attempt.run(() => call('widgets.delete', { id }))}
        />
      </div>
      {body()}
      <ErrorLine failure={failure ?? attempt.failure} />
    </article>
  );
}

type RowProps = { dataset: Dataset; widgets: number; open: boolean; onToggle(): void };

function DatasetRow({ dataset, widgets, open, onToggle }: RowProps) {
  const { id, name, columns, rowCount: rows } = dataset;
  const [deleting, setDeleting] = useState(false);
  const attempt = useAttempt();

  return (
    <li class="stack tight">
      <div class="line wrap">
        <button type="button" class="line grow" aria-expanded={open} onClick={onToggle}>
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
          <bdi class="clipped">{name}</bdi>
        </button>
        <span class="muted small">{t('dataset.facts', { rows, columns: columns.length })}</span>
        <IconButton
          icon="desktop-download"
          label={t('dataset.export')}
          onClick={() => attempt.run(() => call('editor.exportDataset', { id, name }))}
        />
        <IconButton icon="trash" label={t('dataset.delete')} onClick={() => setDeleting(true)} />
      </div>
      <ErrorLine failure={attempt.failure} />
      {open && <Preview dataset={dataset} />}
      {deleting && (
        <Confirm
          title={t('delete.title', { name })}
          button={t('dataset.delete')}
          run={() => call('datasets.delete', { id })}
          onClose={() => setDeleting(false)}
        >
          <p>{t('dataset.deleteBody', { rows, widgets })}</p>
        </Confirm>
      )}
    </li>
  );
}

function Preview({ dataset: { id, name, revision, rowCount, columns } }: { dataset: Dataset }) {
  const { result, failure } = useAnswer('datasets.rows', { id }, revision);
  if (!result) return <ErrorLine failure={failure} />;

  const rows = result.items.map((record) => columns.map((column) => record[column.name] ?? null));
  return (
    <>
      <CellTable label={name} columns={columns} rows={rows} />
      <Part which="first" shown={rows.length} of={rowCount} />
    </>
  );
}
