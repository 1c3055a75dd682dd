import type { Location } from './mutant.ts';

/** Worst first. */
export const SEVERITIES = ['P0', 'P1', 'P2'] as const;
export type Severity = (typeof SEVERITIES)[number];

export type SecurityKind =
  | 'authentication'
  | 'access control'
  | 'input validation'
  | 'cryptography'
  | 'SQL'
  | 'shell command'
  | 'secrets'
  /** Named by the `securityPaths` or `securityNames` option. */
  | 'marked';

/** Why code counts as security code. */
export interface Security {
  kind: SecurityKind;
  /** A clause such as "it calls `bcrypt.compare`". */
  evidence: string;
}

/** The changed lines, without their common indentation, and cut short if they are many or long. */
export interface Diff {
  removed: string[];
  added: string[];
}

/**
 * What the tests lack: an input for which the mutant makes a difference, or an assertion on a
 * difference that it makes already.
 */
export type Need = 'input' | 'assertion';

/** A gap in the tests, shown by one or more undetected mutants. */
export interface Finding {
  /** The id of the mutant that shows the gap best. `location` and `diff` are that mutant's. */
  id: string;
  /** The worst mutant's severity, but P1 for lost data or a whole function, and P2 for a precaution or wording. */
  severity: Severity;
  status: 'Survived' | 'NoCoverage';
  file: string;
  location: Location;
  functionName: string;
  /** A sentence on what is untested. Code stands between backticks, and has none of its own. */
  message: string;
  /** Absent where the run does not show what the tests lack. */
  needs?: Need;
  diff: Diff;
  /** The ids of all its mutants, starting with `id`. */
  mutants: string[];
  /** The ids of the tests that run the code. */
  tests: string[];
  /** The test to start from. Only its file is named where no test runs the finding's function. */
  extend?: { file: string; name?: string };
  /** The command that judges these mutants again, from the project's root. */
  replay: string;
  /** Present on every P0. */
  security?: Security;
  /** The finding has a new mutant. */
  new?: boolean;
  /** In the standing report: its code or tests have changed since it was judged. */
  outOfDate?: true;
  /** Why the finding is accepted as debt. */
  wontFix?: string;
}

export const isAtLeast = (severity: Severity, limit: Severity): boolean => severity <= limit;

export function countSeverities(findings: Finding[]): Record<Severity, number> {
  const counts = { P0: 0, P1: 0, P2: 0 };
  for (const { severity } of findings) counts[severity]++;
  return counts;
}

/** Counts by severity, as in "1 P0, 4 P2". */
export function severityTally(findings: Finding[]): string {
  const counts = countSeverities(findings);
  return SEVERITIES.filter((severity) => counts[severity] > 0)
    .map((severity) => `${counts[severity].toLocaleString('en-US')} ${severity}`)
    .join(', ');
}
