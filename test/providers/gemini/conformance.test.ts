import { conformance } from '../conformance';
import { geminiRig } from './rig';

conformance(geminiRig);
