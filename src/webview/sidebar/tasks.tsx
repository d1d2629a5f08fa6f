import type { Scope } from '../../protocol/agents';
import { useNews } from '../announce';
import { usePages } from '../hooks';
import { call, t } from '../host';
import { LinkButton } from '../parts/controls';
import { VirtualList } from '../parts/virtual-list';
import { TaskStatus, taskNews } from '../task-page/status';
import { taskMenu } from './menus';
import { Section } from './section';

export function Tasks({ scope }: { scope: Scope }) {
  const { items, loadMore } = usePages('tasks.list', { scope, newestFirst: true, limit: 50 });
  useNews(items?.filter(({ state }) => state === 'done' || state === 'stalled').map(taskNews));
  const add = (
    <LinkButton onClick={() => call('editor.run', { command: 'newTask' })}>{t('task.new')}</LinkButton>
  );

  return (
    <Section name="tasks" title={t('task.list')} actions={add}>
      <VirtualList
        label={t('task.list')}
        items={items ?? []}
        rowHeight={26}
        onNearEnd={loadMore}
        row={(task) => (
          <button
            type="button"
            class="task-row line"
            data-vscode-context={taskMenu(task.id)}
            onClick={() => call('editor.openPage', { page: { kind: 'task', id: task.id } })}
          >
            <bdi class="grow clipped">{task.title}</bdi>
            <TaskStatus task={task} />
          </button>
        )}
      />
    </Section>
  );
}
