import { installPackages } from './lib/tools.mjs';

installPackages();
const { packageExtension } = await import('./lib/vsix.mjs');
await packageExtension();
