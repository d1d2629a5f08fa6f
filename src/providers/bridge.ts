// This runs inside an agent's CLI, which may have neither Node nor `fetch`.
import type { Orders, PromptOrder, RunEvent } from '../protocol/events';

export type BridgeHost = {
  url: string;
  token: string;
  runId: string;
  request(
    url: string,
    init: { method: string; headers: Record<string, string>; body?: string },
  ): Promise<{ status: number; text: string }>;
  sleep(ms: number): Promise<void>;
};

export type OrderTaker = {
  /** Called once for each delivery. */
  prompt(order: PromptOrder): void;
  stop(turnIds: string[]): void;
  /** Called once for each request that the user answers in Muster. */
  answer?(id: string, allow: boolean): void;
};

const RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const OK = 200;
const MALFORMED = 400;
// At three bytes a character, or six for one that JSON escapes, these keep a batch within the gateway's limit.
const BATCH_CHARACTERS = 1_000_000;
const TEXT_LIMIT = 200_000;

/** Hands each prompt to the taker once, however often the orders repeat it. */
function followOrders(taker: OrderTaker): (orders: Orders) => void {
  let taken = new Set<string>();
  const keyOf = ({ turnId, attempt }: PromptOrder) => `${turnId} ${attempt}`;

  let answered = new Set<string>();

  return ({ prompts, stop, approvals }) => {
    const answers = approvals.filter(({ allow }) => allow !== null);
    for (const { id, allow } of answers) if (!answered.has(id)) taker.answer?.(id, allow === true);
    answered = new Set(answers.map(({ id }) => id));

    for (const order of prompts) if (!taken.has(keyOf(order))) taker.prompt(order);
    taken = new Set(prompts.map(keyOf));
    taker.stop(stop);
  };
}

/** A CLI's line to the gateway. Events wait here while no window serves it, so a reload loses none. */
export function createBridge() {
  /** Each event with its number, as JSON. */
  const outbox: string[] = [];
  // A bridge that the CLI loads again must go on with higher numbers.
  let lastNumber = Date.now() * 1000;
  let host: BridgeHost | undefined;
  let sending = Promise.resolve();

  /** Retries until a gateway answers. */
  async function call(to: BridgeHost, path: string, body?: string) {
    const headers = { authorization: `Bearer ${to.token}`, 'content-type': 'application/json' };
    for (let wait = RETRY_MS; ; wait = Math.min(wait * 1.2, LONGEST_RETRY_MS)) {
      const response = await to
        .request(to.url + path, body ? { method: 'POST', headers, body } : { method: 'GET', headers })
        .catch(() => undefined);
      if (response && response.status < 500) return response;
      await to.sleep(wait);
    }
  }

  async function* ordersFrom(to: BridgeHost): AsyncGenerator<Orders> {
    for (let query = ''; ; ) {
      const { status, text: answer } = await call(to, `/orders${query}`);
      // The run's token has died, or a stranger has the port.
      if (status !== OK || !answer.includes(to.runId)) return;
      const orders: Orders = JSON.parse(answer);
      query = `?after=${orders.version}`;
      yield orders;
    }
  }

  function nextBatch(): string[] {
    let size = 0;
    const past = outbox.findIndex(({ length }) => {
      size += length + 1;
      return size > BATCH_CHARACTERS;
    });
    return outbox.splice(0, past === -1 ? outbox.length : Math.max(past, 1));
  }

  async function post(to: BridgeHost, batch: string[]): Promise<void> {
    const { status } = await call(to, '/events', `{"events":[${batch.join()}]}`);
    // One malformed event must not take the others with it.
    if (status === MALFORMED && batch.length > 1) for (const event of batch) await post(to, [event]);
  }

  function flush(): Promise<void> {
    sending = sending.then(async () => {
      while (host && outbox.length > 0) await post(host, nextBatch());
    });
    return sending;
  }

  return {
    /** Resolves once the gateway has the event. */
    report(event: RunEvent): Promise<void> {
      lastNumber += 1;
      outbox.push(JSON.stringify({ number: lastNumber, event }, clip));
      return flush();
    },

    /** Starts sending events. With a taker, it follows orders until the run ends. */
    async connect(to: BridgeHost, taker?: OrderTaker): Promise<void> {
      host = to;
      void flush();
      if (!taker) return;

      const follow = followOrders(taker);
      for await (const orders of ordersFrom(to)) follow(orders);
    },

    /** Resolves to the user's answer in Muster, or to nothing once the request has ended without one. */
    async ask(request: RunEvent & { type: 'approval' }, through: BridgeHost): Promise<boolean | undefined> {
      await this.report(request);
      for await (const { approvals } of ordersFrom(through)) {
        const allow = approvals.find((approval) => approval.id === request.id)?.allow;
        if (allow !== null) return allow;
      }
      return undefined;
    },
  };
}

function clip(_key: string, value: unknown): unknown {
  return typeof value === 'string' && value.length > TEXT_LIMIT ? `${value.slice(0, TEXT_LIMIT)}…` : value;
}
