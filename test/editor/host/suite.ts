import { format } from 'node:util';
import Mocha from 'mocha';
import Reporter from '../../support/reporter.cjs';

/** The editor calls this inside its extension host. */
export async function run() {
  Mocha.reporters.Base.consoleLog = (...args) => console.log(`report: ${format(...args)}`);
  const mocha = new Mocha({ timeout: 120_000, slow: 5000, reporter: Reporter, color: false });
  mocha.suite.emit('pre-require', globalThis, 'api', mocha);
  await import('./api');

  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} failed`);
}
