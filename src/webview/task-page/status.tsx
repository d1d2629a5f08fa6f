import type { Task } from '../../protocol/tasks';
import { t } from '../host';
import { Icon } from '../parts/controls';

const LOOKS = {
  running: ['working', 'loading'],
  paused: ['idle', 'debug-pause'],
  done: ['finished', 'pass-filled'],
  stalled: ['waiting', 'warning'],
} as const;

export const taskNews = ({ id, title, state }: Task): [string, string] => [
  id,
  t('announce.status', { name: title, status: t(`taskState.${state}`) }),
];

export function TaskStatus({ task: { state, jobs } }: { task: Task }) {
  const [look, icon] = LOOKS[state];
  const planning = state === 'running' && jobs.some(({ role }) => role === 'planner');
  const label = t(planning ? 'task.planning' : `taskState.${state}`);
  return (
    <span class={`status ${look}`} title={label}>
      <Icon name={icon} spin={icon === 'loading'} />
      <span class="status-label">{label}</span>
    </span>
  );
}
