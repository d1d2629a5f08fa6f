import { randomInt } from 'node:crypto';

const soaking = Boolean(process.env.MUSTER_SOAK);

/** `npm test` takes the quick size, and `npm run soak` the long one. */
export const sized = (quick, long) => (soaking ? long : quick);

/** Fixed in a quick run, and new in each soak. `MUSTER_SEED` repeats one. */
export const seed = Number(process.env.MUSTER_SEED ?? sized(1, randomInt(2 ** 31)));

if (soaking) console.log(`MUSTER_SEED=${seed}`);
