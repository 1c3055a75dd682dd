import type { Observation } from '../worker/observation.ts';

/** In a check's `actual`, the result of the scenario's last call. */
export const RESULT = '$result';
/** In a check's `actual`, what holds the rendered output. */
export const CONTAINER = '$container';

/** In characters: what is asserted whole, also where the neighbour asserts a whole or a part. */
export const MAX_WHOLE = { plain: 70, likeNeighbour: 260, argument: 90, part: 24 };
export const MAX_MESSAGE = 110;

/** One assertion that holds on the original. */
export interface Check {
  kind: 'error' | 'result' | 'state' | 'calls' | 'page';
  /** What goes into `expect`: an expression, and the accessors after it. */
  actual: string;
  path: string[];
  /** What follows it, such as `not.toHaveBeenCalled()`. */
  matcher: string;
  /** For a title: a verb in its plain form, and the rest. */
  claim: [verb: string, rest: string];
  /** The value that it expects, where that is all there is to it. */
  expected?: string;
  /** A name from the project's code that it needs. */
  needs?: string;
  /** Given a run that ends as the original's does. */
  failsOn(other: Observation): boolean;
}

/** It looks at an error's properties, where its message or class would be plainer. */
export const isRoundabout = ({ kind, matcher }: Check): boolean =>
  kind === 'error' && /objectContaining|toMatchObject/.test(matcher);

/** A name that only a mutant makes up is nothing that a test would look for. */
export const MADE_UP = /undefined|false|true|null|flipmut|^"[-_]*\w?"$|^"-/;
