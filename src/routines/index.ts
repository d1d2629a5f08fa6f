import type { Translate } from '../locale/translator';
import type { Handlers } from '../protocol/action';
import type { routineActions } from '../protocol/routines';
import type { Store } from '../storage/store';
import { type Clock, createAlarm, systemClock } from './alarm';
import {
  acceptAutomation,
  createAutomation,
  deleteAutomation,
  fireAutomations,
  listAutomations,
  nextAutomationTime,
  updateAutomation,
} from './automations';
import {
  advanceReflections,
  listReflections,
  nextReflectionTime,
  readPlan,
  setPlan,
  undoReflection,
} from './reflection';
import { checkSchedule, firstTime, timesFrom } from './schedule';

const EXCERPT = 200;

export function createRoutines(
  store: Store,
  t: Translate,
  onError: (error: unknown) => void,
  clock: Clock = systemClock,
) {
  const handlers: Handlers<typeof routineActions> = {
    'automations.create': (input, caller) => {
      const announcement = caller && t('automation.proposal', { prompt: input.prompt.slice(0, EXCERPT) });
      return store.write((tx) => createAutomation(tx, input, clock.now(), announcement));
    },
    'automations.list': (input) => listAutomations(store.read, input, clock.now()),
    'automations.preview'(input) {
      const now = clock.now();
      const schedule = checkSchedule(input.schedule, now);
      return { nextTimes: timesFrom(schedule, firstTime(schedule, now), now) };
    },
    'automations.update': (input) => store.write((tx) => updateAutomation(tx, input, clock.now())),
    'automations.accept': ({ id }) => store.write((tx) => acceptAutomation(tx, id, clock.now())),
    'automations.delete': ({ id }, caller) => store.write((tx) => deleteAutomation(tx, id, caller?.agentId)),

    'reflections.getPlan': ({ agentId }) => readPlan(store.read, agentId),
    'reflections.setPlan': ({ agentId, cadence }) =>
      store.write((tx) => setPlan(tx, agentId, cadence, clock.now())),
    'reflections.list': (input) => listReflections(store.read, input),
    'reflections.undo': ({ id }) => store.write((tx) => undoReflection(tx, id)),
  };

  const duties = [
    createAlarm(store, clock, { nextTime: nextAutomationTime, run: fireAutomations }, onError),
    createAlarm(store, clock, { nextTime: nextReflectionTime, run: advanceReflections }, onError),
  ];
  return { handlers, duties };
}
