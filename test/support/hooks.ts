import { cleanUp } from './scratch';

export const mochaHooks = { afterEach: cleanUp };
