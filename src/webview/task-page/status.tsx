import type { Task } from '../../protocol/tasks';
import { t } from '../host';
import { Icon } from '../parts/controls';

const LOOKS = {
  running: ['working', 'loading'],
  paused: ['idle', 'debug-pause'],
  done: ['finished', 'pass-filled'],
  stalled: ['waiting', 'warning'],
} as const;

export function TaskStatus({ task: { state, jobs } }: { task: Task }) {
  const [look, icon] = LOOKS[state];
  const planning = state === 'running' && jobs.some(({ role }) => role === 'planner');
  return (
    <span class={`status ${look}`}>
      <Icon name={icon} spin={icon === 'loading'} />
      {t(planning ? 'task.planning' : `taskState.${state}`)}
    </span>
  );
}
