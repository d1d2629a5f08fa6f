import { randomUUID } from 'node:crypto';
import { copyFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../processes/command';
import { userHome } from '../../processes/environment';
import { MusterError } from '../../protocol/errors';
import { realFolder, within } from '../folders';
import { jsonLines } from '../json-lines';
import type { Conversation, FoundConversation } from '../provider';
import { readTranscript } from './transcript';

/** Each folder that the CLI has run in has a store, `tmp/<name>`, in which this file names the folder. */
const OWNER_FILE = '.project_root';

const Register = z.object({ projects: z.record(z.string(), z.string().regex(/^[a-z0-9-]+$/)) });

type Store = { path: string; cwd: string };

const configFolder = (env: Environment) => join(env.GEMINI_CLI_HOME || userHome(env), '.gemini');
const storesFolder = (env: Environment) => join(configFolder(env), 'tmp');
const namesIn = (folder: string) => readdir(folder).catch((): string[] => []);
const ownerOf = async (store: string) =>
  (await readFile(join(store, OWNER_FILE), 'utf8').catch(() => '')).trim();

async function listStores(env: Environment): Promise<Store[]> {
  const root = storesFolder(env);
  const stores: Store[] = [];
  for (const name of await namesIn(root)) {
    const cwd = await ownerOf(join(root, name));
    if (cwd) stores.push({ path: join(root, name), cwd });
  }
  return stores;
}

/** A file's name ends with the start of its conversation's id. */
async function conversationsIn({ path, cwd }: Store, id = ''): Promise<FoundConversation[]> {
  const found: FoundConversation[] = [];
  for (const name of await namesIn(join(path, 'chats'))) {
    if (!/^session-.*\.jsonl?$/.test(name) || !name.includes(id.slice(0, 8))) continue;
    const transcript = join(path, 'chats', name);
    const conversation = await readTranscript(transcript);
    if (conversation && (!id || conversation.id === id)) found.push({ ...conversation, cwd, transcript });
  }
  return found;
}

export async function findConversations(folders: string[], env: Environment): Promise<FoundConversation[]> {
  const isWanted = await within(folders);

  const found: FoundConversation[] = [];
  for (const store of (await listStores(env)).filter(({ cwd }) => isWanted(cwd)))
    found.push(...(await conversationsIn(store)));

  // One conversation can have several files, of which the newest counts.
  found.sort((a, b) => a.updatedAt.localeCompare(b.updatedAt));
  return [...new Map(found.map((each) => [each.id, each])).values()];
}

/** The CLI resumes only from the store of the folder that it runs in, so the transcript is put there. */
export async function prepareResume(
  { id, transcript }: Conversation,
  env: Environment,
  cwd: string,
): Promise<void> {
  const folder = await realFolder(cwd);
  const store = (await listStores(env)).find((each) => relative(each.cwd, folder) === '');
  const present = store ? await conversationsIn(store, id) : [];

  const kept = transcript && (await firstWith(id, [transcript.original, transcript.copy]));
  // An agent that returns from another folder has said more since it left this one.
  if (present.some(({ updatedAt }) => !kept || updatedAt >= kept.updatedAt)) return;
  if (!kept) throw new MusterError('launch-failed', 'conversation.gone', {}, { offer: 'fresh' });

  const chats = join(store?.path ?? (await createStore(env, folder)), 'chats');
  await mkdir(chats, { recursive: true, mode: 0o700 });
  await copyFile(kept.path, join(chats, basename(transcript.original)));
}

async function firstWith(id: string, paths: string[]) {
  for (const path of paths) {
    const found = await readTranscript(path);
    if (found?.id === id) return { ...found, path };
  }
  return undefined;
}

/** The CLI goes by its register of folders, and else takes over any store that names the folder. */
async function createStore(env: Environment, folder: string): Promise<string> {
  const register = await readFile(join(configFolder(env), 'projects.json'), 'utf8').catch(() => '');
  const [{ projects } = { projects: {} }] = jsonLines([register], Register);
  const known = Object.entries(projects).find(([path]) => relative(path, folder) === '')?.[1];
  const name = known && !(await ownerOf(join(storesFolder(env), known))) ? known : randomUUID();

  const store = join(storesFolder(env), name);
  await mkdir(store, { recursive: true, mode: 0o700 });
  await writeFile(join(store, OWNER_FILE), folder);
  return store;
}
