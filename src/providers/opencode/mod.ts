// A plugin for OpenCode's terminal interface. It runs inside the CLI, which so needs to open no port.
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../protocol/events';
import { type BridgeHost, createBridge } from '../bridge';
import { watchForGoodbye } from './goodbye';
import type { OpenCode } from './mod-api';
import { followRequests } from './requests';
import { choiceOf, findSelection, type Selection } from './selection';
import { followSessions } from './sessions';
import { followTurns } from './turns';

type Status = Omit<Extract<RunEvent, { type: 'status' }>, 'type'>;

const NO_SIGNAL: Status = { status: 'unknown', detail: 'noSignal' };

/** Once the plugin is switched off, it takes no more orders, but its last events still go out. */
function gateway(off: AbortSignal): BridgeHost {
  return {
    url: process.env.MUSTER_URL ?? '',
    token: process.env.MUSTER_TOKEN ?? '',
    runId: process.env.MUSTER_RUN ?? '',
    async request(url, init) {
      const signal = init.body ? undefined : off;
      if (signal?.aborted) return { status: 401, text: '' };
      const response = await fetch(url, { ...init, signal });
      return { status: response.status, text: await response.text() };
    },
    sleep,
  };
}

async function tui(api: OpenCode, { config }: { config: string }): Promise<void> {
  // An OpenCode that the agent starts inherits this run's environment, and must not speak for it.
  await rm(config, { force: true });
  // The `catch` makes the bundler leave this import to OpenCode.
  const solid = await import('solid-js').catch(() => undefined);
  if (!solid) return;

  const bridge = createBridge();
  const report = (event: RunEvent) => void bridge.report(event);
  let screen: 'starting' | 'shown' | 'lost' = 'starting';
  let selection: Selection | undefined;
  let reported: string | undefined;

  const sessions = followSessions(api, report);
  const turns = followTurns(api, sessions, { report, changed, choice: () => choiceOf(selection) });
  const approvesAll = () => selection?.permission?.mode === 'auto';
  const requests = followRequests(api, sessions, { report, changed, approvesAll });

  function status(): Status | undefined {
    if (screen === 'starting') return undefined;
    if (screen === 'lost' || !selection) return NO_SIGNAL;

    // All are read before any decides, so that the effect below follows each of them.
    const ready = [sessions.look(), api.state.ready, selection.model.ready].every(Boolean);
    const signedIn = choiceOf(selection) !== undefined;
    const inDialog = api.ui.dialog.open;

    const request = requests.waitingFor();
    if (request) return { status: 'waiting', detail: request };
    if (turns.isWorking()) return { status: 'working' };
    if (!ready) return reported ? { status: 'unknown' } : undefined;
    if (!signedIn) return { status: 'waiting', detail: 'signedOut' };
    return inDialog ? { status: 'waiting', detail: 'dialog' } : { status: 'idle' };
  }

  function changed(): void {
    const now = status();
    if (!now || JSON.stringify(now) === reported) return;
    reported = JSON.stringify(now);
    report({ type: 'status', ...now });
  }

  function lose(): void {
    if (api.renderer.isDestroyed) return;
    screen = 'lost';
    changed();
  }

  // This slot draws nothing. It lives as long as the interface, which a crash replaces with an error screen.
  api.slots.register({
    slots: {
      app() {
        screen = 'shown';
        selection = findSelection(solid.getOwner()?.context ?? {});
        solid.createEffect(changed);
        solid.onCleanup(lose);
        return null;
      },
    },
  });

  const userLeft = watchForGoodbye();
  api.lifecycle.onDispose(async () => {
    lose();
    if (userLeft() && screen === 'shown') await bridge.report({ type: 'goodbye' });
  });

  const { prompt, stop } = turns;
  void bridge.connect(gateway(api.lifecycle.signal), { prompt, stop, answer: requests.answer });
}

export default { id: 'muster', tui };
