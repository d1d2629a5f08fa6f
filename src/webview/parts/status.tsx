import { describeStanding, STANDING_ICONS, standingOf } from '../../locale/status';
import type { Agent } from '../../protocol/agents';
import { t } from '../host';
import { Icon } from './controls';

export function Status({ agent }: { agent: Agent }) {
  const standing = standingOf(agent);
  const label = agent.state === 'archived' ? t('archive.title') : describeStanding(t, agent);
  const icon = agent.state === 'archived' ? 'archive' : STANDING_ICONS[standing];
  return (
    <span class={`status ${agent.state === 'archived' ? 'idle' : standing}`} title={label}>
      <Icon name={icon} spin={icon === 'loading'} />
      <span class="status-label">{label}</span>
    </span>
  );
}
