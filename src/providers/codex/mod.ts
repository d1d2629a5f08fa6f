// The relay's process, which runs beside Codex for as long as its terminal does.
import { createRequire } from 'node:module';

// `ws` loads Node's modules with `require`, which an ES module lacks.
globalThis.require = createRequire(process.execPath);

const { runRelay } = await import('./relay');
await runRelay(JSON.parse(process.argv[2] ?? ''));
