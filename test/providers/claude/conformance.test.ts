import { conformance } from '../conformance';
import { claudeRig } from './rig';

conformance(claudeRig);
