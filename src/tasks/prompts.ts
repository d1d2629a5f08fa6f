// These words are for a model, so they are not in the catalogue.
import { fateOf } from '../protocol/graph';
import type { DeleteMode } from '../protocol/tasks';
import { limitsOf, type TaskRow, workerProfilesOf } from '../records/tasks';
import type { Plan } from './cascade';
import type { TaskEvent } from './events';
import type { Graph, NodeRow, WorkerRow } from './graph';
import { clip, EXCERPT } from './present';
import { runReadTool } from './read-tools';

const IDS_NAMED = 30;
const MARKS = 'Whatever carries `withdrawn` was withdrawn by the user: never rely on it.';

const paragraphs = (...parts: (string | false)[]) => parts.filter(Boolean).join('\n\n');

function named(nodes: { id: string }[]): string {
  const ids = nodes.slice(0, IDS_NAMED).map(({ id }) => id);
  return `${ids.join(', ')}${nodes.length > IDS_NAMED ? ` and ${nodes.length - IDS_NAMED} more` : ''}`;
}

export function plannerPrompt(graph: Graph, task: TaskRow, events: TaskEvent[]): string {
  const profiles = workerProfilesOf(task);
  return paragraphs(
    `You are the planner of the task ${JSON.stringify(task.title)}. This is round ${task.rounds}; the last is round ${task.lastRound}. You remember no earlier round: the graph is all there is.`,
    `Do not do the work yourself. Split what the open goals still need into intents with add_intent; workers carry them out, ${limitsOf(task).workers} at a time. Do not repeat an intent that is pending or running. When facts or findings prove a goal, call prove_goal. Then end your turn: you are called again when something happens.`,
    profiles.length > 0 && `An intent may name one of these profiles: ${profiles.join(', ')}.`,
    `${MARKS} The intents under \`recheck\` rest only on withdrawn output, so check what they found again. No worker starts while every goal is met, so add a subgoal for such a check. A section with a \`next\` has more, and node_detail has all of a text that ends in "…".`,
    `What triggered this round:\n${events.map(({ text }) => `- ${text}`).join('\n')}`,
    `graph_overview:\n${JSON.stringify(runReadTool(graph, 'graph_overview', {}))}`,
  );
}

/** It names nodes and does not quote them, as they may be withdrawn while the job is still queued. */
export const workerPrompt = (task: TaskRow, worker: NodeRow, basis: NodeRow[]) =>
  paragraphs(
    worker.text,
    `That is your intent, as worker ${worker.id} of the task ${JSON.stringify(task.title)}. Do only that.`,
    basis.length > 0 && `It builds on ${named(basis)}. Read them first with node_detail.`,
    worker.jobId !== null && 'An earlier run did not finish. get_worker_output shows what it recorded.',
    `Record each thing that you have verified with record_fact, and each conclusion that bears on a goal with record_finding. If the graph has it already, call confirm instead. If you cannot go on, call report_blocked. ${MARKS}`,
    worker.changesFiles === 0 && 'Do not change any file: other workers and the user share this folder.',
  );

export const sidePrompt = (task: TaskRow, worker: NodeRow, messages: { role: string; text: string }[]) =>
  paragraphs(
    `The user asks about worker ${worker.id} of the task ${JSON.stringify(task.title)}. Read what it did with get_worker_output and get_worker_trace, then answer the last question. Change nothing. ${MARKS}`,
    ...messages.map(({ role, text }) => `${role}: ${text}`),
  );

export const digestPrompt = (members: NodeRow[]) =>
  paragraphs(
    'Summarise these facts and finished intents in at most 300 words. Keep exact names and figures, and add nothing. Use no tool. Reply with the summary alone.',
    members.map(({ id, kind, text }) => JSON.stringify({ id, kind, text: clip(text, 2000) })).join('\n'),
  );

const FATES = {
  withdrawn: 'Its output is withdrawn. Do not rely on it.',
  cancelled:
    'It had not finished, so it is cancelled and replanned: plan that work anew if a goal still needs it. Do not rely on anything that it recorded.',
};

export function deletionNews(worker: WorkerRow, mode: DeleteMode, reason: string, plan: Plan): string {
  const did = mode === 'retract' ? 'retracted' : 'permanently deleted';
  const listed = (what: string, nodes: { id: string }[]) => nodes.length > 0 && `${what}: ${named(nodes)}.`;
  return [
    `The user ${did} worker ${worker.id} (${JSON.stringify(clip(worker.text, EXCERPT))}).`,
    FATES[fateOf(worker.state)],
    `The user's reason: ${JSON.stringify(reason)}.`,
    listed('Removed', plan.removes),
    listed('Marked', plan.marks),
    listed(
      'Kept, as other workers found them too',
      plan.spares.filter(({ why }) => why === 'shared'),
    ),
    listed('Goals that are open again', plan.reopens),
  ]
    .filter(Boolean)
    .join(' ');
}
