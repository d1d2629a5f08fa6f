import { conversationConformance } from './conversations';
import { jobConformance } from './jobs';
import { turnConformance } from './turns';

/** What every CLI must do, run against the real CLI and the scripted model. */
export function conformance(rig) {
  describe(`conformance: ${rig.provider}`, () => {
    turnConformance(rig);
    conversationConformance(rig);
    jobConformance(rig);
  });
}
