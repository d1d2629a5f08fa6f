import { cleanUp, onFailure } from './scratch';

export const mochaHooks = {
  async afterEach() {
    const capture = onFailure.splice(0);
    if (this.currentTest.state === 'failed')
      await Promise.allSettled(capture.map((each) => each(this.currentTest.title)));
    await cleanUp();
  },
};
