import type { Act } from './act.ts';
import { denies, expires, locksOut } from './denial.ts';
import { comparesOwner, comparesRole, requiresCaller, scopesData } from './identity.ts';
import { guardsAddress, guardsPath, handlesMarkup, screensRequest } from './input.ts';

export const ACTS: Act[] = [
  comparesOwner,
  comparesRole,
  scopesData,
  locksOut,
  expires,
  guardsPath,
  guardsAddress,
  handlesMarkup,
  screensRequest,
  requiresCaller,
  denies,
];
