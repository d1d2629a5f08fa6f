import type { Handlers } from '../protocol/action';
import type { agentActions, Scope } from '../protocol/agents';
import { describeProfiles } from '../providers/profiles';
import { findRepository } from '../worktrees/repository';
import { adoptConversation, findAdoptable } from './adopt';
import { closeAgent } from './close';
import { createAgent, profilesByUse } from './create';
import type { Lifecycle } from './host';
import { withAgent } from './lock';
import { bringBack } from './reopen';
import { restoreTeam } from './restore';
import { listAgents, type Projects, presentAgent, readAgent, rosterRows } from './roster';
import { isolateAgent, updateAgent } from './update';

export type WindowState = {
  /** The projects that are open in this window. */
  projects(): Projects;
  checkProcesses(): Promise<void>;
};

export function agentHandlers(life: Lifecycle, window: WindowState): Handlers<typeof agentActions> {
  const { store, t } = life;
  const inScope = (scope: Scope) => (scope === 'window' ? window.projects() : []);

  const step = (id: string, body: (life: Lifecycle, id: string) => Promise<void>) =>
    withAgent(store, id, async () => {
      await body(life, id);
      return readAgent(store.read, id);
    });

  return {
    'agents.create': async (input, _, signal) =>
      readAgent(store.read, await createAgent({ ...life, signal }, input, window.projects()[0] ?? '')),

    async 'agents.propose'({ cwd }) {
      const [profiles, repository] = await Promise.all([
        profilesByUse(life),
        // Creation will say why git refuses a repository, rather than run in the user's checkout.
        cwd === undefined ? undefined : findRepository(cwd).catch(() => true),
      ]);
      const last = store.read.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM agents');
      const name = t.unmarked('agent.defaultName', { number: (last?.seq ?? 0) + 1 });
      return { name, profiles, inRepository: repository !== undefined };
    },

    'conversations.find': ({ cwd }) => findAdoptable(life, cwd === undefined ? window.projects() : [cwd]),
    'agents.adopt': async (input, _, signal) =>
      readAgent(store.read, await adoptConversation({ ...life, signal }, input)),
    'profiles.get': () => describeProfiles(life.host.profiles()),

    'agents.get': ({ id }) => readAgent(store.read, id),
    'agents.list': (input) => listAgents(store.read, inScope(input.scope), input),
    'agents.roster': ({ scope }) =>
      rosterRows(store.read, inScope(scope)).map((row) => presentAgent(store.read, row)),

    async 'agents.update'(input) {
      await updateAgent(life, input);
      return readAgent(store.read, input.id);
    },

    'agents.close': ({ id }) => step(id, closeAgent),
    'agents.isolate': ({ id }) => step(id, isolateAgent),
    'agents.reopen': ({ id, fresh }, _, signal) =>
      withAgent(store, id, () => bringBack({ ...life, signal }, id, fresh)),

    async 'agents.restoreTeam'(_input, _caller, signal) {
      await window.checkProcesses();
      const lost = rosterRows(store.read, window.projects()).filter(({ state }) => state === 'restorable');
      return restoreTeam(
        { ...life, signal },
        lost.map(({ id }) => id),
      );
    },
  };
}
