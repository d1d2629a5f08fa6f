import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { parseInput } from '../protocol/dispatch';
import type { RunEvent } from '../protocol/events';
import { ENTER, ESCAPE, paste } from './keys';
import type { Launch, Provider, RunView } from './provider';

const Report = z.object({
  status: z.enum(['idle', 'working', 'waiting', 'exited']),
  sessionId: z.string().min(1).max(200).nullish(),
  reply: z.string().nullish(),
});

/** Any other CLI. It may post its status; `working` and then `idle` is a turn. */
export const custom: Provider = {
  id: 'custom',
  abilities: { steer: true, approvals: false, jobApprovals: false, cost: false },
  keyboard: { prompt: (text) => [paste(text) + ENTER], stop: ESCAPE },
  delivery: (profile) => (profile.reportsEvents ? 'keyboard' : 'none'),

  async launch({ profile, resume }) {
    return withSession(resume ? (profile.resumeArgs ?? profile.args) : profile.args, resume?.id);
  },

  job: {
    async launch({ profile, resume }) {
      const args = profile.jobArgs ?? profile.args;
      return args.some((arg) => arg.includes('{sessionId}')) ? withSession(args, resume?.id) : { args };
    },
    summarize: (lines) => ({
      steps: lines.map((text) => ({ kind: 'text', text })),
      reply: lines.join('\n').trim() || undefined,
    }),
  },

  translate(body, run) {
    const { status, sessionId, reply } = parseInput(Report, body, 'body');
    const session: RunEvent[] = sessionId ? [{ type: 'session', id: sessionId }] : [];
    if (status === 'exited') return [...session, { type: 'goodbye' }];
    return [...session, ...turnEvents(status, reply ?? undefined, run), { type: 'status', status }];
  },
};

function withSession(args: string[], sessionId: string = randomUUID()): Launch {
  return { args: args.map((arg) => arg.replaceAll('{sessionId}', () => sessionId)), sessionId };
}

function turnEvents(status: string, reply: string | undefined, run: RunView): RunEvent[] {
  if (status === 'working' && !run.inTurn) {
    if (run.sentTurnId) return [{ type: 'entered', turnId: run.sentTurnId }];
    // Work before the first `idle` is the CLI starting up.
    return run.status === 'starting' ? [] : [{ type: 'prompted', text: '', source: 'terminal' }];
  }
  if (status === 'idle' && run.inTurn) {
    return [{ type: 'ended', outcome: run.stopRequested ? 'interrupted' : 'completed', reply }];
  }
  if (status === 'idle' && run.sentTurnId && run.stopRequested) {
    return [{ type: 'refused', turnId: run.sentTurnId }];
  }
  return [];
}
