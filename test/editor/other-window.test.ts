import assert from 'node:assert/strict';
import { join } from 'node:path';
import { makeRepository } from '../support/scratch';
import { toyProfile } from '../support/toy';
import { startEditor } from './support/editor';

/** Like Claude Code, it answers a signal with an exit code of its own. */
function exitingWith(code) {
  const handler = `data:text/javascript,process.on('SIGTERM',()=>process.exit(${code}))`;
  return { ...toyProfile, args: ['--import', handler, ...toyProfile.args] };
}

describe('an agent whose terminal is in another window', () => {
  it('is closed and deleted without the editor reporting a crash there', async () => {
    const profiles = { ended: exitingWith(143), crashed: exitingWith(7) };
    const { window, openWindow, folder } = await startEditor({ profiles });
    const [closed, deleted, crashed] = [
      await window.start({ profile: 'ended' }),
      await window.start({ profile: 'ended' }),
      await window.start({ profile: 'crashed' }),
    ];
    const second = await openWindow({ folder: makeRepository(join(folder, 'blog')) });
    await second.close(closed);
    await second.call('agents.delete', { id: deleted.id, name: deleted.name });

    // The editor reports in order, so the others would have shown before this one.
    process.kill(crashed.pid, 'SIGTERM');
    await window.toast('exit code: 7').waitFor();
    assert.equal(await window.toast('exit code: 143').count(), 0);
  });
});
