// A small process that starts git for a large extension host. It ends by itself once that lets go of it.
import type { MusterError } from '../protocol/errors';
import { type GitOptions, type GitResult, runGit } from './run-git';

export type GitRequest = {
  id: number;
  cwd: string;
  args: string[];
  options: GitOptions;
  environment: NodeJS.ProcessEnv;
};

export type GitAnswer = { id: number } & (
  | { result: GitResult }
  | { failure: Pick<MusterError, 'code' | 'key' | 'params'> }
);

const tell = (message: GitAnswer | 'ready') => process.send?.(message, undefined, {}, () => {});

process.on('message', ({ id, cwd, args, options, environment }: GitRequest) => {
  process.env = environment;
  runGit(cwd, args, options).then(
    (result) => tell({ id, result }),
    ({ code, key, params }: MusterError) => tell({ id, failure: { code, key, params } }),
  );
});
tell('ready');
