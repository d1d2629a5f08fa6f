import type { RunEvent } from '../../protocol/events';
import type { OpenCode, Session } from './mod-api';
import { reasonOfFailure } from './words';

export type Sessions = ReturnType<typeof followSessions>;

/** Knows which conversation the terminal is in. A subagent's session belongs to its parent's. */
export function followSessions(api: OpenCode, report: (event: RunEvent) => void) {
  const created = new Map<string, Session>();
  const get = (id: string) => api.state.session.get(id) ?? created.get(id);
  let current: string | undefined;

  api.event.on('session.created', ({ properties: { info } }) => created.set(info.id, info));

  function enter(id: string): void {
    // OpenCode makes a conversation only for a prompt, so each one holds something.
    if (id !== current) report({ type: 'session', id, spoken: true });
    current = id;
  }

  return {
    get,

    /** Reads the screen's route, and says whether its conversation has loaded. */
    look(): boolean {
      const { name, params } = api.route.current;
      if (name === 'home') current = undefined;
      if (name !== 'session') return true;

      let session = get(params?.sessionID ?? '');
      while (session?.parentID) session = get(session.parentID);
      if (session) enter(session.id);
      return session !== undefined;
    },

    /** The conversation on screen. The home screen has none until a prompt needs one. */
    async open(): Promise<string> {
      if (current) return current;
      const { data, error } = await api.client.session.create({});
      if (!data) throw new Error(error && reasonOfFailure(error));
      created.set(data.id, data);
      api.route.navigate('session', { sessionID: data.id });
      return data.id;
    },
  };
}
