import { join } from 'node:path';
import { belongingHandlers } from '../agents/belongings';
import { agentHandlers } from '../agents/handlers';
import type { Host, Lifecycle } from '../agents/host';
import { createStrandedAgents } from '../agents/stranded';
import { createSupervisor } from '../agents/supervisor';
import { keepTranscriptsFresh } from '../agents/transcripts';
import { worktreeHandlers } from '../changes/handlers';
import { createKeeper } from '../changes/keeper';
import { createDashboards } from '../dashboards';
import { jobHandlers } from '../jobs/handlers';
import { createScheduler } from '../jobs/scheduler';
import type { Translate } from '../locale/translator';
import type { Call, Caller, Handlers } from '../protocol/action';
import { type Actions, actions } from '../protocol/actions';
import { dispatch } from '../protocol/dispatch';
import { MusterError } from '../protocol/errors';
import { liveJobs } from '../records/jobs';
import { liveRunOf, liveRuns } from '../records/runs';
import { createRoutines } from '../routines';
import type { Clock } from '../routines/alarm';
import type { Damage } from '../storage/recovery';
import { migrations } from '../storage/schema';
import { Store } from '../storage/store';
import { createTaskDuty } from '../tasks/duty';
import { taskHandlers } from '../tasks/handlers';
import { teamHandlers } from '../team/handlers';
import { turnHandlers } from '../work/handlers';
import { createObservers } from '../work/observers';
import { createTypist } from '../work/typist';
import { useGitRunner } from '../worktrees/git-delegate';
import { projectOf } from '../worktrees/repository';
import { countAgentsAndTasks, createBackups } from './backups';
import { type Duty, joinWindows, runDuties } from './duties';
import { createGateway } from './gateway';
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
  /** The time that schedules go by. */
  clock?: Clock;
};

export type Engine = Awaited<ReturnType<typeof createEngine>>;

const findProjects = (folders: string[]) => Promise.all(folders.map(projectOf));

/** Builds all of Muster but its interface, for one window. */
export async function createEngine({ storage, folders, t, onDamage, ...options }: EngineOptions) {
  // Work that a closing window cuts short is taken up by the next, so it is no failure.
  const onError = (error: unknown) => {
    if (!(error instanceof MusterError && error.key === 'store.closed')) options.host.log.error(error);
  };
  const host: Host = { ...options.host, log: { info: options.host.log.info, error: onError } };

  useGitRunner(join(host.assets, 'git-runner.js'));
  const projectsAtStart = findProjects(folders);
  const store = await Store.open({
    directory: join(storage, 'store'),
    backups: join(host.home(), 'backups'),
    count: countAgentsAndTasks,
    wasmPath: join(host.assets, 'sql-wasm.wasm'),
    workerPath: join(host.assets, 'snapshot-worker.js'),
    ...{ migrations, onDamage, onError },
  });
  let projects = await projectsAtStart;

  const callAs = (caller?: Caller) =>
    (async (name, input, signal) => {
      await store.refresh();
      return dispatch(actions, handlers, name, input, caller, signal);
    }) as Call<Actions>;

  const { windowId, leave } = joinWindows(store);
  const gateway = createGateway(store, callAs, host.assets, t);
  const life: Lifecycle = { store, host, gateway, windowId, t };
  const supervisor = createSupervisor(life, options.terminalsReturnMs);
  const routines = createRoutines(store, t, onError, options.clock);
  const dashboards = createDashboards(life, join(storage, 'datasets'));
  const backups = createBackups(life);

  const handlers: Handlers<Actions> = {
    ...agentHandlers(life, { projects: () => projects, checkProcesses: supervisor.check }),
    ...belongingHandlers(life),
    ...turnHandlers(store),
    ...teamHandlers(store, () => projects, t),
    ...jobHandlers(life),
    ...taskHandlers(life, () => projects),
    ...routines.handlers,
    ...dashboards.handlers,
    ...worktreeHandlers(life),
  };

  const observe = createObservers(store, onError);
  const duties: Duty[] = [
    { needsBeat: supervisor.hasWork, beat: supervisor.check, stop: supervisor.idle },
    { sync: createTypist(store, host.terminals, windowId, onError) },
    { stop: keepTranscriptsFresh(store, windowId, onError) },
    createScheduler(life),
    createTaskDuty(life),
    ...routines.duties,
    dashboards.duty,
    backups.duty,
    {
      needsBeat: () => !gateway.serving && liveRuns(store.read).length > 0,
      beat: async () => {
        if (liveRuns(store.read).length + liveJobs(store.read).length > 0) await gateway.elect();
        observe(gateway.serving);
      },
      sync: () => observe(gateway.serving),
      stop: () => gateway.close().then(() => observe(false)),
    },
    createKeeper(life),
  ];

  host.terminals.onOpen(supervisor.terminalOpened);
  host.terminals.onClose(supervisor.terminalClosed);
  supervisor.start().catch(onError);
  const running = runDuties(store, duties, onError);
  host.terminals.onClose(running.sync);

  return {
    call: callAs(),
    backups: backups.api,
    watch: watchQuery(store, (name, input) => dispatch(actions, handlers, name, input)),
    onChange: (listener: () => void) => store.onChange(() => listener()),

    /** Whether this window speaks for the agent: its terminal is here, or it has none. */
    hasClaim: (agentId: string) => (liveRunOf(store.read, agentId)?.windowId ?? windowId) === windowId,

    stranded: createStrandedAgents(life),

    async setFolders(paths: string[]): Promise<void> {
      projects = await findProjects(paths);
    },

    /** Leaves every agent and job running, for the next window. */
    async dispose(): Promise<void> {
      await running.stop();
      leave();
      await store.close();
    },
  };
}
