import type { Agent } from '../protocol/agents';
import { lastPart } from './format';
import { t } from './host';

/** The folder that Muster gives an agent without one is named by its id, which tells a person nothing. */
export const folderOf = ({ id, cwd }: Agent) => (lastPart(cwd) === id ? t('card.ownFolder') : lastPart(cwd));
