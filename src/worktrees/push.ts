import { MusterError } from '../protocol/errors';
import { shortName } from './branches';
import { askGit, git, gitFailure, tryGit } from './git';
import type { Worktree } from './records';

export async function findRemote({ path, branch, base }: Worktree): Promise<string> {
  const remotes = (await git(path, ['remote'])).split('\n').filter(Boolean);
  const keys = [
    `branch.${branch}.pushRemote`,
    'remote.pushDefault',
    `branch.${branch}.remote`,
    `branch.${shortName(base)}.remote`,
  ];
  const configured = await Promise.all(keys.map((key) => askGit(path, ['config', '--', key])));
  const remote = [...configured, 'origin', remotes[0]].find((name) => name && remotes.includes(name));
  if (!remote) throw new MusterError('git-failed', 'push.noRemote');
  return remote;
}

/** Pushes with the user's own credentials, never by force. Returns the page that opens a pull request, if one is known. */
export async function push(
  { path, branch, base }: Worktree,
  remote: string,
  signal?: AbortSignal,
): Promise<string | null> {
  const args = ['push', '--set-upstream', '--', remote, `HEAD:refs/heads/${branch}`];
  const result = await tryGit(path, args, { env: { GIT_TERMINAL_PROMPT: '0' }, signal });
  if (result.code !== 0) throw gitFailure(result);

  const address = await git(path, ['remote', 'get-url', '--push', '--', remote]);
  const target = base.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
  // A host that is not known by its name usually prints the address itself.
  const printed = /^remote:\s+(https?:\/\/\S*(?:pull|merge_requests|compare)\S*)/m.exec(result.stderr)?.[1];
  return pullRequestPage(address, branch, target) ?? printed ?? null;
}

export function pullRequestPage(address: string, branch: string, base: string): string | undefined {
  const [, host, repository] =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+\/|[:/])(.+?)(?:\.git)?\/?$/.exec(address) ?? [];
  const [from, to] = [branch, base].map(encodeURIComponent);
  const page = new Map([
    ['github.com', `compare/${to}...${from}?expand=1`],
    [
      'gitlab.com',
      `-/merge_requests/new?merge_request[source_branch]=${from}&merge_request[target_branch]=${to}`,
    ],
    ['bitbucket.org', `pull-requests/new?source=${from}&dest=${to}`],
    ['codeberg.org', `compare/${to}...${from}`],
  ]).get(host ?? '');
  return page && `https://${host}/${repository}/${page}`;
}
