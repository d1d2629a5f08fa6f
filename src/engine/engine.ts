import { join } from 'node:path';
import { agentHandlers } from '../agents/handlers';
import type { Host, Lifecycle } from '../agents/host';
import { createSupervisor } from '../agents/supervisor';
import { keepTranscriptsFresh } from '../agents/transcripts';
import { Gateway } from '../gateway/gateway';
import { mcpRoute } from '../gateway/mcp';
import { createListener } from '../gateway/requests';
import type { Caller } from '../gateway/tokens';
import type { Translate } from '../locale/translator';
import type { Call, Handlers } from '../protocol/action';
import { type Actions, actions } from '../protocol/actions';
import { dispatch } from '../protocol/dispatch';
import { liveRunOf } from '../records/runs';
import type { Damage } from '../storage/recovery';
import { migrations } from '../storage/schema';
import { Store } from '../storage/store';
import { toolsOf } from '../tools';
import { turnHandlers } from '../work/handlers';
import { createObservers } from '../work/observers';
import { cutOffRuns, runRoutes, runWithToken } from '../work/routes';
import { createTypist } from '../work/typist';
import { projectOf } from '../worktrees/repository';
import { joinWindows, runDuties } from './duties';
import { watchQuery } from './watch';

export type EngineOptions = {
  host: Host;
  /** The folder that all of this editor's windows share. */
  storage: string;
  folders: string[];
  t: Translate;
  onDamage(damage: Damage): void;
  /** How long to wait for terminals after a reload. */
  terminalsReturnMs?: number;
};

export type Engine = Awaited<ReturnType<typeof createEngine>>;

/** Builds all of Muster but its interface, for one window. */
export async function createEngine({
  host,
  storage,
  folders,
  t,
  onDamage,
  terminalsReturnMs,
}: EngineOptions) {
  const onError = host.log.error;
  const findProjects = (paths: string[]) => Promise.all(paths.map(projectOf));

  const projectsAtStart = findProjects(folders);
  const store = await Store.open({
    directory: join(storage, 'store'),
    backups: join(host.home(), 'backups'),
    wasmPath: join(host.assets, 'sql-wasm.wasm'),
    workerPath: join(host.assets, 'snapshot-worker.js'),
    migrations,
    onDamage,
    onError,
  });
  let projects = await projectsAtStart;

  const { windowId, leave } = joinWindows(store);
  const authenticate = async (tokenHash: string) => {
    await store.refresh();
    return runWithToken(store.read, tokenHash);
  };
  const routes = {
    ...runRoutes(store),
    'POST /mcp': mcpRoute((caller: Caller) => toolsOf({ caller, call, read: store.read }), host.assets, t),
  };
  const gateway = new Gateway(store, createListener({ authenticate, routes }, t), cutOffRuns);
  const life: Lifecycle = { store, host, gateway, windowId };

  const supervisor = createSupervisor(life, terminalsReturnMs);
  const observe = createObservers(store, onError);
  const type = createTypist(store, host.terminals, windowId, onError);
  host.terminals.onOpen(supervisor.terminalOpened);
  host.terminals.onClose(supervisor.terminalClosed);
  supervisor.start().catch(onError);

  const stopDuties = runDuties(
    store,
    [
      { needsBeat: supervisor.hasWork, beat: supervisor.check, stop: supervisor.idle },
      { sync: type },
      { stop: keepTranscriptsFresh(store, windowId, onError) },
      {
        beat: () => gateway.elect().then(() => observe(gateway.serving)),
        sync: () => observe(gateway.serving),
        stop: () => gateway.close().then(() => observe(false)),
      },
    ],
    onError,
  );

  const handlers: Handlers<Actions> = {
    ...agentHandlers(life, { projects: () => projects, checkProcesses: supervisor.check, t }),
    ...turnHandlers(store),
  };
  const run = (name: string, input: unknown) => dispatch(actions, handlers, name, input);
  const call = (async (name, input) => {
    await store.refresh();
    return run(name, input);
  }) as Call<Actions>;

  return {
    call,
    watch: watchQuery(store, run),
    onChange: (listener: () => void) => store.onChange(() => listener()),

    /** Whether this window speaks for the agent, as its terminal is here. */
    hasClaim: (agentId: string) => liveRunOf(store.read, agentId)?.windowId === windowId,

    async setFolders(paths: string[]): Promise<void> {
      projects = await findProjects(paths);
    },

    /** Leaves every agent running, for the next window. */
    async dispose(): Promise<void> {
      await stopDuties();
      leave();
      await store.close();
    },
  };
}
