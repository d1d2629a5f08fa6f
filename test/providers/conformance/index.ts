import { conversationConformance } from './conversations';
import { turnConformance } from './turns';

/** What every CLI must do, run against the real CLI and the scripted model. */
export function conformance(rig) {
  describe(`conformance: ${rig.provider}`, () => {
    turnConformance(rig);
    conversationConformance(rig);
  });
}
