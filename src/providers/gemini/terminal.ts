import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../protocol/events';
import { type BridgeHost, createBridge } from '../bridge';
import { createApprovals } from './approvals';
import type { Gemini, Ui } from './mod-api';
import { createPrompter } from './prompter';
import { watchTurns } from './turns';
import { watchUi } from './ui';
import { NO_SIGNAL, type Status, statusOf } from './words';

/** In the kitty protocol's form, which cannot run together with a key that the user presses. */
const ESCAPE_KEY = '\x1b[27u';
/** The first Escape may only close a list of suggestions. Two within half a second would clear the draft. */
const ESCAPE_AGAIN_MS = 1000;
const GOODBYE_WAIT_MS = 2000;

/** Reports what the CLI in a terminal does, and carries out Muster's orders in it. */
export function connectTerminal(gemini: Gemini, host: BridgeHost): void {
  const bridge = createBridge();
  const report = (event: RunEvent) => void bridge.report(event);
  const latestUi = watchUi(gemini, lookAgain);
  const prompter = createPrompter(report, lookAgain);
  const approvals = createApprovals(report);
  const turns = watchTurns(gemini, prompter, {
    report,
    lookAgain,
    beforeTurn: reportSession,
    // An order to stop stands until Muster has heard of the end, and must not hit the next turn.
    afterTurn: () => {
      stopped = stopWanted;
    },
  });

  let looking = false;
  let escaping: NodeJS.Timeout | undefined;
  let goodbye: Promise<void> | undefined;
  let stopWanted: string[] = [];
  let stopped: string[] = [];
  let started = false;
  let lastSession: string | undefined;
  let lastStatus: string | undefined;

  /** Waits for the render to finish, and for the steps that the CLI chains to it. */
  function lookAgain(): void {
    if (looking) return;
    looking = true;
    setImmediate(() => {
      looking = false;
      try {
        const ui = latestUi();
        if (ui) look(ui);
      } catch {
        reportStatus(NO_SIGNAL);
      }
    });
  }

  function look(ui: Ui): void {
    if (ui.state.quittingMessages) {
      goodbye ??= bridge.report({ type: 'goodbye' });
      return;
    }
    reportSession();
    if (ui.state.streamingState === 'idle') turns.cliIsIdle();

    let status = statusOf(ui, started);
    if (status?.status === 'idle' && turns.isOpen()) status = { status: 'working' };
    if (status?.status === 'idle' && !lastSession) status = undefined;
    if (status) reportStatus(status);
    started ||= status?.status === 'idle';

    approvals.mirror(ui);
    prompter.deliver(ui, status?.status === 'idle');
    if (stopWanted.some((id) => !stopped.includes(id)) && turns.isStoppable()) pressEscape();
  }

  function reportStatus(status: Status): void {
    const key = `${status.status} ${status.detail}`;
    if (key !== lastStatus) report({ type: 'status', ...status });
    lastStatus = key;
  }

  function reportSession(): void {
    const ui = latestUi();
    const client = ui?.config.getGeminiClient();
    const recording = client?.isInitialized() ? client.getChatRecordingService() : undefined;
    if (!recording) return;

    const spoken = recording.getIsResumedSession();
    // With --resume it first opens an empty conversation under the same id, and then loads the real one.
    if (ui?.resumes && !lastSession && !spoken) return;

    const transcript = recording.getConversationFilePath() ?? undefined;
    const key = `${recording.sessionId} ${transcript}`;
    if (key !== lastSession) report({ type: 'session', id: recording.sessionId, spoken, transcript });
    lastSession = key;
  }

  /** The CLI keeps its way to cancel to itself, behind this key. */
  function pressEscape(): void {
    if (escaping) return;
    escaping = setTimeout(() => {
      escaping = undefined;
      lookAgain();
    }, ESCAPE_AGAIN_MS).unref();
    process.stdin.emit('data', ESCAPE_KEY);
  }

  const addEvent = gemini.uiTelemetryService.addEvent;
  gemini.uiTelemetryService.addEvent = function (event) {
    if (event.usage) {
      const { input_token_count = 0, output_token_count = 0, thoughts_token_count = 0 } = event.usage;
      report({ type: 'usage', input: input_token_count, output: output_token_count + thoughts_token_count });
    }
    addEvent.call(this, event);
  };

  gemini.registerCleanup(async () => goodbye && Promise.race([goodbye, sleep(GOODBYE_WAIT_MS)]));

  // The CLI restarts itself for some settings, and a turn of its last process is over.
  report({ type: 'ended', outcome: 'interrupted' });

  bridge
    .connect(host, {
      prompt: prompter.add,
      stop(turnIds) {
        stopWanted = turnIds;
        prompter.withdraw(turnIds);
        lookAgain();
      },
      answer(id, allow) {
        const ui = latestUi();
        if (ui) approvals.answer(ui, id, allow).catch(() => reportStatus(NO_SIGNAL));
      },
    })
    .catch(() => reportStatus(NO_SIGNAL));
}
