// A Claude Code mod. It runs inside the CLI, which reads its calls on `$` from the source.
import type { RunEvent } from '../../protocol/events';
import { type BridgeHost, createBridge } from '../bridge';
import type { Claude, On, SessionState } from './mod-api';
import { createPrompter } from './prompter';
import { describeToolUse, inputTokens, statusEvent } from './words';

const LONG_POLL_MS = 600_000;
const OUTCOMES = { answer: 'completed', aborted: 'interrupted', refusal: 'failed', error: 'failed' } as const;

const bridge = createBridge();
const report = (event: RunEvent) => void bridge.report(event);
const prompter = createPrompter(report);

/** A denial ends a turn as if it had been answered, but without the Stop hook. */
let askedSinceStop = false;
let failure: string | undefined;
let state: SessionState | undefined;
let costSoFar: number | undefined;

async function gatewayOf($: Claude): Promise<BridgeHost> {
  return {
    url: (await $.env.get('MUSTER_URL')) ?? '',
    token: (await $.env.get('MUSTER_TOKEN')) ?? '',
    runId: (await $.env.get('MUSTER_RUN')) ?? '',
    request: (to, init) => $.http.fetch(to, { ...init, timeoutMs: LONG_POLL_MS }),
    sleep: (ms) => $.clock.sleep(ms),
  };
}

async function connect($: Claude): Promise<void> {
  prompter.attach({
    submit: (input) => $.prompt.submit(input),
    read: () => $.prompt.read(),
    fill: (input) => $.prompt.fill(input),
    abort: (turnId) => $.turn.abort({ turnId }),
  });

  // A conversation keeps the tools that it had at its first prompt, so that must wait for Muster's.
  await $.mcp.connect('muster').catch(() => {});

  const info = await $.session.info();
  report(statusEvent(state ?? info.state ?? { status: 'idle' }));
  await bridge.connect(await gatewayOf($), {
    prompt: (order) => void prompter.prompt(order),
    stop: prompter.stop,
  });
}

/** Claude Code keeps the cost as a total, which a resumed conversation brings along. */
async function costSinceLastAsked($: Claude): Promise<number | undefined> {
  const total = (await $.session.usage()).cost?.usd;
  const before = costSoFar ?? total;
  costSoFar = total;
  return total === undefined || before === undefined ? undefined : Math.max(total - before, 0);
}

export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    // A job takes no orders, and waiting for them would keep it from exiting.
    if (event.isInteractive) void connect($);
    else await bridge.connect(await gatewayOf($));
    return next(event);
  });

  on('classic.SessionStart', (_, event, next) => {
    costSoFar = undefined;
    const spoken = event.source !== 'startup' && event.source !== 'clear';
    report({ type: 'session', id: event.session_id, spoken, transcript: event.transcript_path || undefined });
    return next(event);
  });

  on('session.state', (_, event, next) => {
    state = event;
    report(statusEvent(event));
    return next(event);
  });

  on('session.stop', (_, event, next) => {
    prompter.userStopped();
    return next(event);
  });

  on('session.end', async (_, event, next) => {
    if (event.reason === 'prompt_input_exit') await bridge.report({ type: 'goodbye' });
    return next(event);
  });

  on('prompt.submit', (_, event, next) => {
    if (event.origin.kind !== 'composer' && event.origin.kind !== 'bridge') return next(event);
    return prompter.submit(event.text, (text) => next({ ...event, text }));
  });

  on('prompt.attachment', (_, event, next) => {
    if (event.type === 'queued_command' && !event.agentId) prompter.typedEntered(event.text);
    return next(event);
  });

  // The terminal shows its own dialog meanwhile, and the first answer wins.
  on('classic.PermissionRequest', async ($, event, next) => {
    const fromUsersHooks = await next(event);
    if (fromUsersHooks.decision) return fromUsersHooks;

    if (!event.agent_id) askedSinceStop = true;
    const id = crypto.randomUUID();
    const tool = event.tool_name;
    // These two are questions, to which "allow" is no answer.
    const answerable = tool !== 'AskUserQuestion' && tool !== 'ExitPlanMode';
    const gateway = await gatewayOf($);
    const detail = describeToolUse(event.tool_input);

    const allow = await bridge.ask({ type: 'approval', id, tool, detail, answerable }, gateway);
    if (allow === undefined) return fromUsersHooks;
    report({ type: 'approvalEnded', id });
    return {
      decision: allow ? { behavior: 'allow' } : { behavior: 'deny', message: 'The user denied this.' },
    };
  });

  on('turn.start', async ($, event, next) => {
    if (!event.agentId) {
      failure = undefined;
      askedSinceStop = false;
      prompter.turnStarted(event.turnId, event.text);
    }
    if (costSoFar === undefined) await costSinceLastAsked($);
    return next(event);
  });

  on('classic.Stop', (_, event, next) => {
    askedSinceStop = false;
    return next(event);
  });

  on('classic.StopFailure', (_, event, next) => {
    if (!event.agent_id) failure = event.last_assistant_message ?? event.error;
    return next(event);
  });

  on('turn.complete', async ($, event, next) => {
    if (!event.agentId) {
      const outcome = event.reason === 'answer' && askedSinceStop ? 'interrupted' : OUTCOMES[event.reason];
      const error = outcome === 'failed' ? (failure ?? event.reason) : undefined;
      prompter.turnEnded();
      report({ type: 'ended', outcome, reply: event.answer || undefined, error });
    }
    if (event.usage) {
      const cost = await costSinceLastAsked($);
      report({ type: 'usage', input: inputTokens(event.usage), output: event.usage.output_tokens, cost });
    }
    return next(event);
  });
}
