import assert from 'node:assert/strict';
import fs, { existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { isHeld, tryAcquire, withLock } from '../../src/storage/lock';
import { afterTest, scratchFolder } from '../support/scratch';
import { openStore, storeWith } from './open';

describe('locks', () => {
  it('are swept at the start, unless held or just made', async () => {
    const folder = await storeWith();
    const pathOf = (name) => join(folder, 'store', 'locks', name);
    for (const name of ['agent-deleted', 'window-dead', 'job-new']) tryAcquire(pathOf(name))();
    afterTest(tryAcquire(pathOf('window-live')));
    for (const name of ['agent-deleted', 'window-dead', 'window-live', 'store'])
      utimesSync(pathOf(name), 0, 0);

    await (await openStore(folder)).close();
    assert.deepEqual(readdirSync(pathOf('')), ['job-new', 'store', 'store.next', 'window-live']);
    assert.ok(isHeld(pathOf('window-live')));
  });

  it('have one holder when the file is swept between opening and locking it', () => {
    const path = join(scratchFolder(), 'agent-a');
    const { openSync } = fs;
    const opening = mock.method(fs, 'openSync', (...args) => {
      opening.mock.restore();
      const fd = openSync(...args);
      rmSync(path);
      return fd;
    });

    afterTest(tryAcquire(path));
    assert.equal(tryAcquire(path), undefined);
  });

  it('leave no file behind for a look', () => {
    const path = join(scratchFolder(), 'window-gone');
    assert.deepEqual([isHeld(path), existsSync(path)], [false, false]);
  });

  it('go to one who waits before the last holder has them again', async () => {
    const path = join(scratchFolder(), 'store');
    const wait = { ms: 30_000, progress: () => 0, onTimeout: () => new Error('timed out') };
    const order = [];

    const release = tryAcquire(path);
    const waiting = withLock(path, wait, () => order.push('waiter'));
    release();
    await Promise.all([withLock(path, wait, () => order.push('holder')), waiting]);
    assert.deepEqual(order, ['waiter', 'holder']);
  });

  it('are waited for as long as their holders get on, and behind nobody who hangs in line', async () => {
    const path = join(scratchFolder(), 'store');
    afterTest(tryAcquire(`${path}.next`));
    const release = tryAcquire(path);
    let looks = 0;
    const progress = () => {
      if (++looks === 6) release();
      return looks;
    };
    assert.equal(
      await withLock(path, { ms: 5, progress, onTimeout: () => new Error('timed out') }, () => 1),
      1,
    );
  });
});
