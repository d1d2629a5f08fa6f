import { writeFileSync } from 'node:fs';
import type { Handlers } from '../protocol/action';
import type { belongingActions } from '../protocol/belongings';
import { MusterError } from '../protocol/errors';
import { getAgent } from '../records/agents';
import { fingerprint } from '../records/requests';
import type { Reader } from '../storage/transaction';
import { deleteAgent } from './delete';
import { planDeletion } from './deletion-plan';
import { keepFile, listFiles } from './files';
import { memoryPath, readMemory } from './home';
import type { Lifecycle } from './host';
import { currentSoul, soulHistory, undoSoulChange, updateSoul } from './soul';

function memoryOf(reader: Reader, agentId: string) {
  const text = readMemory(getAgent(reader, agentId).home);
  return { text, revision: fingerprint(text) };
}

export function belongingHandlers(life: Lifecycle): Handlers<typeof belongingActions> {
  const { store, t } = life;

  return {
    'soul.get'({ agentId }) {
      getAgent(store.read, agentId);
      return store.write((tx) => currentSoul(tx, agentId));
    },
    'soul.update': ({ agentId, text, revision, reason }, caller) =>
      updateSoul(store, agentId, revision, { text, reason, author: caller ? 'agent' : 'user' }),
    'soul.undo': ({ agentId, revision }) =>
      store.write((tx) => undoSoulChange(tx, agentId, revision, t.unmarked('soul.undid', { revision }))),
    'soul.history': (input) => soulHistory(store.read, input),

    'memory.get': ({ agentId }) => memoryOf(store.read, agentId),
    'memory.update': ({ agentId, text, revision }) =>
      store.write((tx) => {
        const current = memoryOf(tx, agentId);
        if (current.revision !== revision) throw new MusterError('conflict', 'memory.stale', {}, current);
        writeFileSync(memoryPath(getAgent(tx, agentId).home), text);
        return memoryOf(tx, agentId);
      }),

    'files.attach': ({ agentId, path }) => keepFile(life, agentId, path, 'attachment'),
    'files.publish': ({ agentId, path }) => keepFile(life, agentId, path, 'artifact'),
    'files.list': (input) => listFiles(store.read, input),

    'agents.previewDelete': ({ id }) => planDeletion(store.read, id),
    'agents.delete': (input) => deleteAgent(life, input),
  };
}
