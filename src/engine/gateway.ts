import { Gateway } from '../gateway/gateway';
import { mcpRoute } from '../gateway/mcp';
import { createListener } from '../gateway/requests';
import { jobChannel, jobWithToken } from '../jobs/channel';
import type { Translate } from '../locale/translator';
import type { Call, Caller } from '../protocol/action';
import type { Actions } from '../protocol/actions';
import type { Store } from '../storage/store';
import { toolsOf } from '../tools';
import { channelRoutes, cutOffRuns, runChannel, runWithToken } from '../work/routes';

/** The gateway, with what it serves: runs' and jobs' events, their orders, and the agents' tools. */
export function createGateway(
  store: Store,
  callAs: (caller: Caller) => Call<Actions>,
  assets: string,
  t: Translate,
) {
  const toolsFor = (caller: Caller) => toolsOf({ caller, call: callAs(caller), read: store.read });
  const routes = {
    ...channelRoutes({ run: runChannel(store), job: jobChannel(store) }),
    'POST /mcp': mcpRoute(toolsFor, assets, t.english),
  };

  async function authenticate(tokenHash: string): Promise<Caller | undefined> {
    await store.refresh();
    return runWithToken(store.read, tokenHash) ?? jobWithToken(store.read, tokenHash);
  }

  return new Gateway(store, createListener({ authenticate, routes }, t.english), cutOffRuns);
}
