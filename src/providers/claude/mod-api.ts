// The part of Claude Code's interface for mods that Muster uses.

export type Draft = { text: string; cursor: number };
export type Submitted = { drop?: string; decision?: unknown };
export type SessionState = { status: 'busy' | 'waiting' | 'idle'; waitingFor?: string };
export type Usage = Record<
  'input_tokens' | 'output_tokens' | 'cache_read_input_tokens' | 'cache_creation_input_tokens',
  number
>;

export type Claude = {
  env: { get(name: string): Promise<string | undefined> };
  clock: { sleep(ms: number): Promise<void> };
  http: { fetch(url: string, init: object): Promise<{ status: number; text: string }> };
  session: {
    info(): Promise<{ state?: SessionState }>;
    usage(): Promise<{ cost?: { usd: number } }>;
  };
  mcp: { connect(server: string): Promise<unknown> };
  turn: { abort(input: { turnId: string }): Promise<void> };
  prompt: {
    submit(input: { text: string; asUser: true; wait: boolean }): Promise<Submitted>;
    read(): Promise<Draft>;
    fill(input: { text: string; cursor?: number }): Promise<{ isFilled: boolean }>;
  };
};

type Events = {
  'session.start': { isInteractive: boolean };
  'session.state': SessionState;
  'session.stop': object;
  'session.end': { reason: string };
  'classic.SessionStart': { session_id: string; transcript_path: string; source: string };
  'classic.StopFailure': { agent_id?: string; error: string; last_assistant_message?: string };
  'classic.Stop': object;
  'classic.PermissionRequest': { agent_id?: string; tool_name: string; tool_input: unknown };
  'prompt.submit': { text: string; turnId?: string; origin: { kind: string } };
  'prompt.attachment': { type: string; text: string; agentId?: string };
  'turn.start': { text: string; turnId: string; agentId?: string };
  'turn.complete': {
    answer: string;
    reason: 'answer' | 'aborted' | 'refusal' | 'error';
    agentId?: string;
    usage?: Usage;
  };
};

export type On = <Name extends keyof Events>(
  name: Name,
  hook: ($: Claude, event: Events[Name], next: (event: Events[Name]) => Promise<Submitted>) => unknown,
) => void;
