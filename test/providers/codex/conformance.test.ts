import { conformance } from '../conformance';
import { codexRig } from './rig';

conformance(codexRig);
