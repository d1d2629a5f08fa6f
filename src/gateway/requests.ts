import type { IncomingMessage, ServerResponse } from 'node:http';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { describeFailure, type Word } from '../locale/translator';
import { type Failure, type MessageKey, reasonOf } from '../protocol/errors';
import { DEEPEST, isTooDeep } from '../protocol/nesting';
import { hashToken } from './tokens';

export const BODY_LIMIT = 4 * 1024 * 1024;

type Exchange<Caller> = {
  caller: Caller;
  body: unknown;
  query: URLSearchParams;
  /** Aborts when the caller hangs up. */
  signal: AbortSignal;
  request: IncomingMessage;
  response: ServerResponse;
};

/** What a route returns is sent as JSON, unless it has answered by itself. */
export type Route<Caller> = (exchange: Exchange<Caller>) => Promise<unknown>;

export type Service<Caller> = {
  authenticate(tokenHash: string): Promise<Caller | undefined>;
  /** By method and path, as in `POST /events`. */
  routes: Record<string, Route<Caller>>;
};

const STATUS: Partial<Record<Failure['code'], number>> = {
  'storage-failed': 503,
  unexpected: 500,
  invalid: 400,
};

export function createListener<Caller>({ authenticate, routes }: Service<Caller>, t: Word) {
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (status: number, key: MessageKey, reason = '') =>
      send(response, status, { message: t(key, { reason }) });
    if (isFromBrowser(request)) return refuse(403, 'gateway.browser');

    const token = /^Bearer (\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const caller = token === undefined ? undefined : await authenticate(hashToken(token));
    if (caller === undefined) return refuse(401, 'gateway.token');

    const { pathname, searchParams: query } = new URL(`http://localhost${request.url}`);
    const route = routes[`${request.method} ${pathname}`];
    if (!route) {
      const otherMethod = Object.keys(routes).some((name) => name.endsWith(` ${pathname}`));
      return refuse(otherMethod ? 405 : 404, 'gateway.route');
    }

    let body: unknown;
    try {
      if (Number(request.headers['content-length']) > BODY_LIMIT) throw new MaxBufferError();
      const bytes = await getStreamAsBuffer(request, { maxBuffer: BODY_LIMIT });
      body = bytes.length > 0 ? JSON.parse(new TextDecoder().decode(bytes)) : undefined;
    } catch (error) {
      request.resume();
      return error instanceof MaxBufferError
        ? refuse(413, 'gateway.tooLarge')
        : refuse(400, 'gateway.body', reasonOf(error));
    }

    if (isTooDeep(body)) return refuse(400, 'gateway.body', t('gateway.tooDeep', { limit: DEEPEST }));

    const hangUp = new AbortController();
    response.once('close', () => hangUp.abort());
    send(
      response,
      200,
      (await route({ caller, body, query, signal: hangUp.signal, request, response })) ?? {},
    );
  }

  return (request: IncomingMessage, response: ServerResponse) => {
    answer(request, response).catch((error) => {
      const failure = describeFailure(t, error);
      send(response, STATUS[failure.code] ?? 409, failure);
    });
  };
}

/** A page's request carries its origin, or, after DNS rebinding, its own host name. */
function isFromBrowser({ headers }: IncomingMessage): boolean {
  const toLoopback = /^(127\.0\.0\.1|localhost):\d+$/.test(headers.host ?? '');
  return !toLoopback || headers.origin !== undefined || headers['sec-fetch-site'] !== undefined;
}

function send(response: ServerResponse, status: number, body: unknown): void {
  if (response.headersSent) return;
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
