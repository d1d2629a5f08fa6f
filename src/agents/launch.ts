import { randomUUID } from 'node:crypto';
import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { requireUsableFolder, terminalCommand } from '../processes/command';
import { identify } from '../processes/table';
import { asMusterError, MusterError, stopIfCancelled } from '../protocol/errors';
import type { AgentRow } from '../records/agents';
import { now } from '../records/requests';
import { remindOfWithdrawals, withdrawalsOf } from '../work/withdrawals';
import { portVariables, rangeOf } from '../worktrees/ports';
import { findWorktree } from '../worktrees/records';
import { findCli, grantAccess } from './cli';
import { endRun } from './close';
import { conversationOf, writeInstructions } from './home';
import type { Lifecycle } from './host';
import { currentSoul } from './soul';

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** The agent can report any id. It must not become an option, nor Markdown in the tooltip that shows the command. */
const isMoreThanAnId = (id: string, args: string[]) =>
  id.includes('](') || id.includes(']:') || (id.startsWith('-') && args.some((arg) => arg.startsWith(id)));

/** Starts the agent's CLI as a terminal's own process, and returns the run's id. The caller holds the agent's lock. */
export async function launch(
  life: Lifecycle,
  agent: AgentRow,
  cwd: string,
  resumeId: string | undefined,
): Promise<string> {
  const { store, host } = life;
  const cli = await findCli(life, agent.profile);
  const { profile, provider, command, inherited } = cli;
  if (!(await isFolder(cwd))) throw new MusterError('launch-failed', 'launch.noFolder', { folder: cwd });
  requireUsableFolder(command, cwd);

  const folder = join(agent.home, provider.id);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const soul = await store.write((tx) => currentSoul(tx, agent.id));

  const resume = resumeId === undefined ? undefined : conversationOf(agent, resumeId);
  if (resume && agent.sessionProvider !== provider.id) {
    throw new MusterError(
      'launch-failed',
      'conversation.otherCli',
      { profile: profile.name },
      { offer: 'fresh' },
    );
  }
  if (resume) await provider.prepareResume?.(resume, { env: inherited, cwd, command, folder });

  const id = randomUUID();
  const { port, tokenHash, env: own } = await grantAccess(life, cli, id, agent.home);
  const delivery = provider.delivery(profile);
  const worktree = findWorktree(store.read, agent.worktreeId);
  if (worktree && cwd === agent.cwd) Object.assign(own, portVariables(rangeOf(worktree)));

  // Recorded before any process starts, so that whatever a crash leaves running can be found.
  await store.write((tx) =>
    tx.insert('runs', {
      ...{ id, agentId: agent.id, profile: profile.name, provider: provider.id, delivery, tokenHash, port },
      windowId: life.windowId,
      workspace: host.workspace,
      status: delivery === 'none' ? 'unknown' : 'starting',
      awaitedSession: resumeId ?? null,
      resume: !resume ? 'none' : delivery === 'none' ? 'unconfirmed' : 'awaited',
      startedAt: now(),
    }),
  );

  try {
    const started = await provider.launch({
      ...{ profile, command, cwd, folder, resume },
      env: { ...inherited, ...own },
      instructions: await writeInstructions(
        agent,
        [soul.text, withdrawalsOf(store.read, agent.id)].join('\n\n'),
      ),
      shared: join(host.home(), 'bridges'),
      assets: host.assets,
    });
    if (resumeId !== undefined && isMoreThanAnId(resumeId, started.args))
      throw new MusterError('launch-failed', 'conversation.gone', {}, { offer: 'fresh' });

    await store.write((tx) => {
      tx.update('runs', id, { link: JSON.stringify(started.link ?? {}) });
      tx.update('agents', agent.id, { acceptsPrompts: delivery !== 'none' });
      if (provider.id === 'custom' && delivery !== 'none') remindOfWithdrawals(tx, agent.id);
      if (resume) return;
      tx.update('agents', agent.id, {
        sessionId: started.sessionId ?? null,
        sessionProvider: provider.id,
        // Muster cannot see a silent CLI's turns, so it must assume that there are some.
        sessionSpoken: delivery === 'none',
        transcript: null,
      });
    });

    stopIfCancelled(life.signal);
    const pid = await host.terminals.open({
      ...terminalCommand(command, started.args),
      name: agent.name,
      cwd,
      // The command was found on the host's PATH, and may need its interpreter from there too.
      env: { ...(host.env.PATH ? { PATH: host.env.PATH } : {}), ...profile.env, ...own, ...started.env },
    });
    const running = pid === undefined ? undefined : await identify(pid);
    if (!running) throw new MusterError('launch-failed', 'launch.exited', { command: profile.command });

    await store.write((tx) => tx.update('runs', id, { pid: running.pid, processStart: running.start }));
    host.log.info(`${agent.name}: started ${command} as process ${running.pid} in ${cwd}`);
    return id;
  } catch (error) {
    await endRun(life, agent.id, 'abort').catch(host.log.error);
    throw asMusterError(error, 'launch-failed', 'launch.failed');
  }
}
