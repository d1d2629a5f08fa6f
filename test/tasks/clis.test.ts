import assert from 'node:assert/strict';
import { codexRig } from '../providers/codex/rig';
import { setUp } from '../providers/conformance/setup';
import { geminiRig } from '../providers/gemini/rig';
import { drive, fileOf } from './support';

// The editor test has a worker on each of the other two.
describe('a worker on a real CLI', () => {
  for (const rig of [codexRig, geminiRig]) {
    it(`reads and records through its tools, and leaves a trace: ${rig.provider}`, async () => {
      const { window, model, world } = await setUp(rig);
      model.addRule(() => '[[call list_facts]] [[call record_fact {"text":"Seen"}]] [[say All read.]]');
      const file = fileOf('o1>w1', { w1: { state: 'stopped', trace: [] } });
      const { id } = await window.call('tasks.import', { file, cwd: world.repo, profile: rig.provider });
      const task = drive(window, id);

      await task.worker('rerun', 'w1');
      await task.workerIs('w1', 'done');
      assert.match(model.requests.at(-1).results[0], /text of o1/);
      assert.equal((await task.worker('output', 'w1')).items[0].text, 'Seen');
      assert.equal((await task.worker('trace', 'w1')).items.at(-1).text, 'All read.');
    });
  }
});
