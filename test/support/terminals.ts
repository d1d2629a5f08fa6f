import { spawn } from '@lydell/node-pty';
import { Terminal } from '@xterm/headless';
import { endFamily } from '../../src/processes/family';
import { identify } from '../../src/processes/table';
import { afterTest, until } from './scratch';

const isWindows = process.platform === 'win32';

/** Real pseudo-terminals which, as in the editor, outlive the window that shows them. */
export function createTerminalHost(env) {
  const all = new Map();
  const running = new Set();
  // Windows starts no Node without this variable, and shows no environment by which to find leftovers.
  const system = isWindows ? { SystemRoot: process.env.SystemRoot } : {};
  if (isWindows)
    afterTest(() =>
      Promise.all([...running].map(async ({ pid }) => endFamily({ id: 'none', root: await identify(pid) }))),
    );

  function openWindow() {
    const shown = new Set();
    const unheard = new Set();
    const listeners = { open: [], close: [] };

    function show(pid) {
      shown.add(pid);
      all.get(pid).pty.onExit(() => unheard.has(pid) || close(pid, false));
      for (const listener of listeners.open) listener(pid);
    }

    function close(pid, byUser) {
      if (shown.delete(pid)) for (const listener of listeners.close) listener(pid, byUser);
    }

    return {
      async open({ command, args, cwd, env: own }) {
        const size = { cols: 120, rows: 40 };
        const pty = spawn(command, args, {
          ...size,
          cwd,
          name: 'xterm-256color',
          env: { ...system, ...env, ...own },
        });
        const screen = new Terminal({ ...size, allowProposedApi: true });
        pty.onData((data) => screen.write(data));
        screen.onData((data) => pty.write(data));
        running.add(pty);
        pty.onExit(() => running.delete(pty));
        // On Windows the process may start a moment after its terminal.
        if (!pty.pid) await until(() => pty.pid);
        all.set(pty.pid, { pty, screen, args });
        show(pty.pid);
        return pty.pid;
      },
      has: (pid) => shown.has(pid),
      write: (pid, text) => all.get(pid).pty.write(text.replace(/\r?\n/g, '\r')),
      close(pid) {
        if (shown.has(pid)) all.get(pid).pty.kill();
        close(pid, false);
      },
      onOpen: (listener) => listeners.open.push(listener),
      onClose: (listener) => listeners.close.push(listener),

      /** The terminal returns after a reload. */
      show,
      trash(pid) {
        close(pid, true);
        all.get(pid).pty.kill();
      },
      /** The same, but the process is gone before the window hears why. Returns the way to tell it. */
      trashUnheard(pid) {
        unheard.add(pid);
        all.get(pid).pty.kill();
        return () => close(pid, true);
      },
      forget: () => shown.clear(),
    };
  }

  return {
    openWindow,
    pids: () => [...all.keys()],
    argsOf: (pid) => all.get(pid).args,
    type: (pid, keys) => all.get(pid).pty.write(keys),
    screen(pid) {
      const buffer = all.get(pid)?.screen.buffer.active;
      const lines = Array.from({ length: buffer?.length ?? 0 }, (_, row) =>
        buffer.getLine(row).translateToString(true),
      );
      return lines.filter((line) => line.trim()).join('\n');
    },
  };
}
