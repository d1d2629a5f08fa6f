// The part of the app server's JSON-RPC interface that Muster uses.

export type RequestId = string | number;

export type Thread = {
  id: string;
  parentThreadId: string | null;
  ephemeral: boolean;
  status: ThreadStatus;
  path: string | null;
  cwd: string;
  name: string | null;
  preview: string;
  updatedAt: number;
};

export type ThreadStatus = { type: string; activeFlags?: string[] };
export type Turn = { id: string; status: string; error: { message: string } | null };
export type Tokens = { inputTokens: number; outputTokens: number };
export type FileChange = { path: string; kind: { type: string; move_path?: string | null }; diff: string };

export type Item = {
  type: string;
  id: string;
  clientId?: string | null;
  content?: { text?: string }[];
  text?: string;
  changes?: FileChange[];
};

/** Each method has only some of these. */
export type Params = {
  threadId?: string;
  turnId?: string;
  itemId?: string;
  requestId?: RequestId;
  thread?: Thread;
  turn?: Turn;
  item?: Item;
  status?: ThreadStatus;
  tokenUsage?: { total: Tokens; last: Tokens };
  [other: string]: unknown;
};

export type Message = {
  id?: RequestId;
  method?: string;
  params?: Params;
  result?: Params;
  error?: { message: string };
};

/** What is no message reads as an empty one, so that the relay still passes it on. */
export function parseMessage(data: unknown): Message {
  try {
    return { ...JSON.parse(String(data)) };
  } catch {
    return {};
  }
}

export type Send = (message: Message) => void;
export type Request = <Result>(method: string, params: object) => Promise<Result>;

/** Requests of Muster's own, with ids that cannot clash with those of the terminal on the same line. */
export function createCaller(send: Send) {
  const awaited = new Map<RequestId | undefined, (response: Message) => void>();
  let count = 0;

  const request: Request = <Result>(method: string, params: object) =>
    new Promise<Result>((resolve, reject) => {
      count += 1;
      const id = `muster-${count}`;
      awaited.set(id, ({ result, error }) =>
        error ? reject(new Error(error.message)) : resolve(result as Result),
      );
      send({ id, method, params: params as Params });
    });

  return {
    request,

    /** Takes the message, and says so, if it answers one of these requests. */
    take(message: Message): boolean {
      if (message.method) return false;
      awaited.get(message.id)?.(message);
      return awaited.delete(message.id);
    },
  };
}
