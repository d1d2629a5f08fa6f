import type * as z from 'zod';
import { graphActions, ReadTool, readInputs } from '../protocol/graph';
import { type Brief, findTaskJob } from '../tasks/task-jobs';
import type { Tool } from './tool';

const offeredTo =
  (...roles: Brief['role'][]): Tool['offeredTo'] =>
  ({ id }, read) =>
    roles.some((role) => role === findTaskJob(read, id)?.role);

const READS: Record<ReadTool, string> = {
  graph_overview: 'The newest nodes of each section of the graph. To page, name one section.',
  list_facts: 'Every fact, oldest first, also those that a digest covers.',
  list_findings: 'Every finding, oldest first.',
  node_detail: 'One node in full, and the nodes at the other end of its edges.',
  get_worker_output: 'A worker, and the facts and findings that it recorded or confirmed.',
  expand_digest: 'A digest, and the nodes that it covers.',
  get_worker_trace: 'What a worker said and did, step by step.',
  search_all_worker_traces: 'The steps of any worker that hold every word of the query, newest first.',
};

const readTool = (tool: ReadTool): Tool => ({
  name: tool,
  description: `${READS[tool]} Pass \`next\` as \`cursor\` for more. Never rely on what carries \`withdrawn\`.`,
  input: readInputs[tool],
  offeredTo: offeredTo('planner', 'worker', 'side'),
  run: (input, { caller, call, read }) =>
    call('tasks.read', { taskId: findTaskJob(read, caller.id)?.taskId ?? '', tool, input }),
});

function writeTool(
  role: Brief['role'],
  name: string,
  action: keyof typeof graphActions,
  description: string,
  fixed?: { kind: 'fact' | 'finding' },
): Tool {
  const input: z.ZodObject = graphActions[action].input;
  return {
    ...{ name, description },
    input: fixed ? input.omit({ kind: true }) : input,
    offeredTo: offeredTo(role),
    run: (given: object, { call }) => call(action, { ...given, ...fixed } as never),
  };
}

export const taskTools = [
  ...ReadTool.options.map(readTool),
  writeTool(
    'planner',
    'add_intent',
    'graph.addIntent',
    'Gives a worker one piece of work. It sees only `text` and the graph. `derivedFrom` names the facts, findings and hints that it builds on. With `changesFiles` it gets a worktree, which the user reviews.',
  ),
  writeTool(
    'planner',
    'add_subgoal',
    'graph.addSubgoal',
    'Adds a goal below another. It must be proved too.',
  ),
  writeTool(
    'planner',
    'prove_goal',
    'graph.prove',
    'Marks a goal met, by the facts or findings that prove it.',
  ),
  writeTool('worker', 'record_fact', 'graph.record', 'Records one thing that you verified, and how.', {
    kind: 'fact',
  }),
  writeTool('worker', 'record_finding', 'graph.record', 'Records a conclusion that bears on a goal.', {
    kind: 'finding',
  }),
  writeTool(
    'worker',
    'confirm',
    'graph.confirm',
    'Says that you verified an existing fact or finding yourself.',
  ),
  writeTool('worker', 'report_blocked', 'graph.block', 'Says why you cannot go on. Then end your turn.'),
];
