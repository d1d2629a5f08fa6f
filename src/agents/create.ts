import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, realpath, rm } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import type { z } from 'zod';
import type { agentActions } from '../protocol/agents';
import { asMusterError, MusterError } from '../protocol/errors';
import { branchFor } from '../protocol/naming';
import { installedProfiles } from '../providers/profiles';
import { type AgentRow, findAgent, getAgent, isDeleted } from '../records/agents';
import { fingerprint, isRepeat, now } from '../records/requests';
import { sendTurn } from '../work/turns';
import { createWorktree, discardWorktree, type Start } from '../worktrees/create';
import { findWorktree } from '../worktrees/records';
import { findRepository, projectOf, type Repository } from '../worktrees/repository';
import { findCli } from './cli';
import { workspaceFolder } from './home';
import type { Lifecycle } from './host';
import { isFolder, launch } from './launch';
import { withAgentLock } from './lock';
import { indexAgent } from './roster';
import { recordSoul, setSoul } from './soul';
import { verifyStart } from './verify';

export type CreateRequest = z.output<(typeof agentActions)['agents.create']['input']>;

/** The installed profiles, with the one last used first. */
export async function profilesByUse({ store, host }: Lifecycle): Promise<string[]> {
  const installed = await installedProfiles(host.profiles());
  const last = store.read.get<{ profile: string }>(
    'SELECT profile FROM agents WHERE profile IN (SELECT value FROM json_each(?)) ORDER BY seq DESC LIMIT 1',
    JSON.stringify(installed),
  );
  return [...new Set([...(last ? [last.profile] : []), ...installed])];
}

/** Creates an agent and starts its CLI. A failure leaves no record, folder or branch. With `adopted`, it resumes that conversation. */
export function createAgent(
  life: Lifecycle,
  input: CreateRequest,
  windowProject: string,
  adopted?: { id: string; transcript?: string | undefined },
): Promise<string> {
  const { store, host } = life;
  const id = input.id ?? randomUUID();

  return withAgentLock(store, id, async () => {
    if (isDeleted(store.read, id)) throw new MusterError('deleted', 'agent.deleted');
    const request = fingerprint(input);
    if (isRepeat(findAgent(store.read, id), request)) return id;

    const profileName = input.profile ?? (await profilesByUse(life))[0];
    if (!profileName) throw new MusterError('launch-failed', 'profile.noneInstalled');
    const { profile, provider } = await findCli(life, profileName);

    const home = join(host.home(), 'agents', id);
    const workspace = workspaceFolder(home);
    const { folder, repository, project } = await choosePlace(input, workspace, windowProject);
    const madeHere = [home, workspace].filter((path) => !existsSync(path));

    const start = { base: input.base, existingBranch: input.existingBranch };
    const soul = { text: input.soul ?? '', author: 'user', reason: '' } as const;

    await store.write((tx) => {
      tx.insert('agents', {
        ...{ id, request, name: input.name, profile: profile.name, home, project },
        state: 'active',
        acceptsPrompts: provider.delivery(profile) !== 'none',
        baseCwd: folder,
        cwd: folder,
        awaitsWorktree: repository !== undefined,
        worktreePlan: repository && JSON.stringify({ ...start, branch: input.branch }),
        searchText: '',
        createdAt: now(),
      });
      indexAgent(tx, id);
      recordSoul(tx, id, soul);
      if (input.prompt?.trim()) sendTurn(tx, { agentId: id, text: input.prompt });
      if (!adopted) return;
      const { id: sessionId, transcript } = adopted;
      tx.update('agents', id, { sessionId, transcript, sessionProvider: provider.id, sessionSpoken: true });
    });

    try {
      await store.write((tx) => setSoul(tx, id, soul));
      if (folder === workspace) await mkdir(workspace, { recursive: true, mode: 0o700 });
      if (repository) await giveWorktree(life, getAgent(store.read, id), repository, input.branch, start);

      const agent = getAgent(store.read, id);
      const runId = await launch(life, agent, agent.cwd, adopted?.id);
      if (adopted) await verifyStart(life, id, runId, profile.name);
      return id;
    } catch (error) {
      await takeBack(life, id, madeHere).catch(host.log.error);
      throw asMusterError(error, 'launch-failed', 'launch.failed');
    }
  });
}

/** `repository` is there only if the agent is to have a worktree of it. */
async function choosePlace(request: CreateRequest, workspace: string, windowProject: string) {
  const { cwd, base, existingBranch } = request;
  if (request.isolate === false && (base ?? existingBranch)) {
    throw new MusterError('invalid', 'worktree.baseNeedsOne', {}, { field: 'isolate' });
  }
  const isolate = (base ?? existingBranch) ? true : request.isolate;
  if (cwd === undefined) {
    if (isolate) throw new MusterError('invalid', 'agent.isolateNeedsFolder', {}, { field: 'isolate' });
    return { folder: workspace, project: windowProject };
  }

  if (!isAbsolute(cwd))
    throw new MusterError('invalid', 'agent.relativeFolder', { folder: cwd }, { field: 'cwd' });
  if (!(await isFolder(cwd))) throw new MusterError('launch-failed', 'launch.noFolder', { folder: cwd });
  const folder = await realpath(cwd);
  if (isolate === false) return { folder, project: await projectOf(folder) };

  const repository = await findRepository(folder);
  if (isolate && !repository) throw new MusterError('git-failed', 'git.notRepository', { folder });
  return { folder, repository, project: repository?.project ?? folder };
}

export async function giveWorktree(
  { store, host, t }: Lifecycle,
  { id, name, baseCwd }: AgentRow,
  repository: Repository,
  branch = branchFor(name),
  start: Start = {},
): Promise<void> {
  const parent = join(host.home(), 'worktrees');
  const { worktree, cwd } = await createWorktree(store, {
    folder: baseCwd,
    repository,
    parent,
    name,
    branch,
    ...start,
    madeFor: id,
    setup: { command: host.worktrees(baseCwd).setup, t },
  });
  await store.write((tx) => {
    tx.update('agents', id, { worktreeId: worktree.id, cwd, worktreeGone: false, awaitsWorktree: false });
    indexAgent(tx, id);
  });
}

async function takeBack({ store }: Lifecycle, id: string, folders: string[]): Promise<void> {
  const worktree = findWorktree(store.read, getAgent(store.read, id).worktreeId);
  // The agent's row goes last, so that a crash leaves a creation to finish rather than orphans.
  if (worktree) {
    await store.write((tx) => {
      tx.run('UPDATE agents SET worktreeId = NULL, cwd = baseCwd, awaitsWorktree = 1 WHERE id = ?', id);
      tx.update('worktrees', worktree.id, { madeFor: id });
    });
  }
  try {
    if (worktree) await discardWorktree(store, worktree);
    await Promise.all(folders.map((folder) => rm(folder, { recursive: true, force: true })));
  } finally {
    await store.write((tx) => tx.run('DELETE FROM agents WHERE id = ?', id));
  }
}
