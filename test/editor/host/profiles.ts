import { toyProfile } from '../../support/toy';

export const ODD_ARGUMENTS = ['two words', '$HOME "q"', '%PATH% & a\\'];

export const argumentsProfile = { ...toyProfile, args: [...toyProfile.args, ...ODD_ARGUMENTS] };
