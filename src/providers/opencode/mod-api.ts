// The part of OpenCode's interface for terminal plugins that Muster uses.

export type Tokens = {
  input: number;
  output: number;
  reasoning: number;
  cache: { read: number; write: number };
};
export type Failure = { name: string; data?: { message?: string | undefined } | undefined };
export type Session = { id: string; parentID?: string; directory: string; time: { created: number } };

type Part = { sessionID: string; messageID: string } & (
  | { type: 'text'; text: string; synthetic?: boolean; metadata?: { musterTurn?: string } }
  | { type: 'tool'; callID: string; state: { status: string; input: Record<string, unknown> } }
  | { type: 'step-finish'; tokens: Tokens; cost: number }
);

export type Message = {
  info: {
    id: string;
    sessionID: string;
    role: 'user' | 'assistant';
    time: { created: number };
    finish?: string;
    error?: Failure;
  };
  parts: Part[];
};

export type PermissionRequest = {
  id: string;
  sessionID: string;
  permission: string;
  patterns: string[];
  metadata: Record<string, unknown>;
  tool?: { messageID: string; callID: string };
};

type Events = {
  'session.created': { info: Session };
  'session.status': { sessionID: string; status: { type: 'idle' | 'busy' | 'retry' } };
  'session.error': { sessionID?: string; error?: Failure };
  'message.updated': Pick<Message, 'info'>;
  'message.part.updated': { part: Part };
  'permission.asked': PermissionRequest;
  'permission.replied': { requestID: string; reply: 'once' | 'always' | 'reject' };
  'question.asked': { id: string; sessionID: string };
  'question.replied': { requestID: string };
  'question.rejected': { requestID: string };
};

/** Which of OpenCode's agents, such as Plan, and which model a prompt is for. */
export type Choice = {
  agent: string;
  model: { providerID: string; modelID: string };
  variant?: string | undefined;
};

type Call<Input, Output = unknown> = (input: Input) => Promise<{ data?: Output; error?: Failure }>;

export type OpenCode = {
  client: {
    session: {
      create: Call<object, Session>;
      /** Resolves once the conversation is at rest again. */
      prompt: Call<Choice & { sessionID: string; messageID?: string; parts: object[] }>;
      abort: Call<{ sessionID: string }>;
      messages: Call<{ sessionID: string; limit: number }, Message[]>;
    };
    permission: {
      reply: Call<{ requestID: string; directory?: string; reply: 'once' | 'reject'; message?: string }>;
    };
    mcp: { connect: Call<{ name: string }> };
  };
  event: {
    on<Type extends keyof Events>(type: Type, handler: (event: { properties: Events[Type] }) => void): void;
  };
  state: {
    ready: boolean;
    session: { get(id: string): Session | undefined };
    part(messageID: string): Part[];
    mcp(): { name: string; status: string }[];
  };
  route: {
    current: { name: string; params?: { sessionID?: string } };
    navigate(name: 'session', params: { sessionID: string }): void;
  };
  ui: { dialog: { open: boolean } };
  slots: { register(plugin: { slots: { app(): null } }): void };
  renderer: { isDestroyed: boolean };
  lifecycle: { signal: AbortSignal; onDispose(cleanup: () => unknown): void };
};
