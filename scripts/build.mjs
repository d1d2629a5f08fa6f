import { installPackages } from './lib/tools.mjs';

installPackages();
const { bundleEngine, bundleExtension } = await import('./lib/bundle.mjs');
await (process.argv.includes('--engine') ? bundleEngine() : bundleExtension());
