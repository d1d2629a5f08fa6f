import { conformance } from '../conformance';
import { opencodeRig } from './rig';

conformance(opencodeRig);
