import { clis, installPackages, run } from './lib/tools.mjs';

installPackages();
installPackages(clis);
await (await import('./lib/bundle.mjs')).bundleEngine();

const mocha = ['node_modules/mocha/bin/mocha.js', 'test/faults/*.test.ts', '--timeout', '0'];
const env = { ...process.env, MUSTER_SOAK: '1' };
process.exitCode = run(process.execPath, [...mocha, ...process.argv.slice(2)], { env }) ? 0 : 1;
