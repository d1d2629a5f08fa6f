// Runs one benchmark, by name.
import { cleanUp } from '../test/support/scratch';

require(`./${process.argv[2]}.bench.ts`)
  .default()
  .finally(cleanUp)
  .then(
    () => process.exit(0),
    (error) => {
      console.error(error);
      process.exit(1);
    },
  );
