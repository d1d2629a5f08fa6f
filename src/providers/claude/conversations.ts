import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { realFolder, within } from '../folders';
import { jsonLines } from '../json-lines';
import type { FoundConversation } from '../provider';
import { TRANSCRIPT_END } from '../read-ends';

const UserLine = z.object({
  type: z.literal('user'),
  cwd: z.string(),
  isMeta: z.literal(false).optional(),
  isSidechain: z.literal(false).optional(),
  message: z.object({ content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]) }),
});

/** Claude Code names a project's folder after its path, and cuts a long name short. */
const slugOf = (folder: string) =>
  folder
    .replace(/[^a-zA-Z0-9]/g, '-')
    .slice(0, 200)
    .toLowerCase();

export async function findConversations(folders: string[], config: string): Promise<FoundConversation[]> {
  const projects = join(config, 'projects');
  const names = await readdir(projects).catch(() => []);
  const found: FoundConversation[] = [];
  const isWanted = await within(folders);
  const spellings = [...folders, ...(await Promise.all(folders.map(realFolder)))];
  const slugs = spellings.flatMap((folder) => [folder, folder.normalize()]).map(slugOf);

  for (const name of names.filter((each) => slugs.some((slug) => each.toLowerCase().startsWith(slug)))) {
    for (const file of (await readdir(join(projects, name)).catch(() => [])).filter((each) =>
      each.endsWith('.jsonl'),
    )) {
      const transcript = join(projects, name, file);
      // One that cannot be read must not hide the others.
      const first = await firstPrompt(transcript).catch(() => undefined);
      if (!first || !isWanted(first.cwd)) continue;
      found.push({
        ...first,
        id: basename(file, '.jsonl'),
        transcript,
        updatedAt: (await stat(transcript)).mtime.toISOString(),
      });
    }
  }
  return found;
}

async function firstPrompt(transcript: string): Promise<{ title: string; cwd: string } | undefined> {
  const input = createReadStream(transcript, { end: TRANSCRIPT_END });
  try {
    for await (const line of createInterface({ input })) {
      for (const { cwd, message } of jsonLines([line], UserLine)) {
        const title = typeof message.content === 'string' ? message.content : message.content.at(-1)?.text;
        // Slash commands and their output are recorded in tags.
        if (title && !/^<(local-)?command-/.test(title)) return { title: title.slice(0, 200), cwd };
      }
    }
    return undefined;
  } finally {
    input.destroy();
  }
}
