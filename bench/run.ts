// Runs every bench/*.bench.ts, or those whose names are given.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { cleanUp } from '../test/support/scratch';

async function main(wanted) {
  console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
  const names = readdirSync(__dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);

  for (const name of names.filter((each) => wanted.length === 0 || wanted.includes(each))) {
    console.log(`\n${name}`);
    try {
      await require(`./${name}.bench.ts`).default();
    } finally {
      await cleanUp();
    }
  }
}

main(process.argv.slice(2)).then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
