import { describeStanding, STANDING_ICONS, standingOf } from '../../locale/status';
import type { Agent } from '../../protocol/agents';
import { t } from '../host';
import { Icon } from './controls';

const labelOf = (agent: Agent) =>
  agent.state === 'archived' ? t('archive.title') : describeStanding(t, agent);

export const statusNews = (agent: Agent): [string, string] => [
  agent.id,
  t('announce.status', { name: agent.name, status: labelOf(agent) }),
];

export function Status({ agent, id }: { agent: Agent; id?: string }) {
  const standing = standingOf(agent);
  const label = labelOf(agent);
  const icon = agent.state === 'archived' ? 'archive' : STANDING_ICONS[standing];
  return (
    <span id={id} class={`status ${agent.state === 'archived' ? 'idle' : standing}`} title={label}>
      <Icon name={icon} spin={icon === 'loading'} />
      <span class="status-label">{label}</span>
    </span>
  );
}
