const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, with its counts also written to a file for `npm test` to add up. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => writeFileSync(process.env.MUSTER_TEST_RESULT, JSON.stringify(runner.stats)));
  }
};
