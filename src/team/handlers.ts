import type { Projects } from '../agents/roster';
import type { Translate } from '../locale/translator';
import type { Handlers } from '../protocol/action';
import type { teamActions } from '../protocol/team';
import type { Store } from '../storage/store';
import { searchTurns } from '../work/search';
import { answerConsent } from './consents';
import { cancelDelegation, createDelegation, listDelegations } from './delegations';
import { readInbox, sendMessage } from './messages';
import { continueAgents, findNeeds } from './needs';
import { notifyUser, writeChained } from './notifications';

export function teamHandlers(
  store: Store,
  projects: () => Projects,
  t: Translate,
): Handlers<typeof teamActions> {
  return {
    'messages.send': (input, caller) =>
      writeChained(store, (tx) => sendMessage(tx, input, caller !== undefined)),
    'messages.read': ({ agentId }) => store.write((tx) => readInbox(tx, agentId)),
    'delegations.create': (input, caller) =>
      writeChained(store, (tx) => createDelegation(tx, input, caller !== undefined)),
    'delegations.list': (input) => listDelegations(store.read, input),
    'delegations.cancel': ({ id }) => store.write((tx) => cancelDelegation(tx, id)),
    'consents.answer': (input) => store.write((tx) => answerConsent(tx, input, t)),
    'notifications.create': ({ agentId, text }) => store.write((tx) => notifyUser(tx, agentId, text)),
    'notifications.dismiss': ({ id }) =>
      store.write((tx) => tx.update('notifications', id, { dismissed: true })),
    'needs.get': ({ scope }) => findNeeds(store.read, scope === 'window' ? projects() : []),
    'agents.continue': async ({ ids }) => ({ continued: await store.write((tx) => continueAgents(tx, ids)) }),
    'turns.search': (input) => searchTurns(store.read, input),
  };
}
