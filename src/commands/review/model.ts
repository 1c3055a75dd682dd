export type ReviewVerdict = 'ALL_PASS' | 'WEAK_TESTS' | 'WEAK_CODE';

/** In order: the first one that fails decides the verdict. */
export const STEPS = [
  'alignment',
  'flakiness',
  'failures',
  'cheating',
  'mutation',
  'quality',
] as const;
export type StepName = (typeof STEPS)[number];

/** A call to add: `insteadOf`, from the test at this place, with one input changed. */
export interface AskedCase {
  call: string;
  insteadOf: string;
  file: string;
  line: number;
}

export interface ReviewFinding {
  step: StepName;
  pattern: string;
  /** A `NOTE` never fails its step. */
  severity: 'HIGH' | 'MEDIUM' | 'NOTE';
  /** Who can act on the finding: whoever writes the tests, or whoever writes the code. */
  audience: 'tests' | 'code';
  /** Relative to the project's root. */
  file: string;
  line?: number;
  /** What was found: source, a diff, an error or a statement of the requirement. */
  code: string;
  reason: string;
  suggestion?: string;
  /** A flaky test's name in quotes, or the words for its whole file. */
  subject?: string;
  /** A flaky test's outcome in each run. */
  outcomes?: string[];
  /** A note on what the evidence leaves open, for the reader or the judge to settle. */
  question?: boolean;
  /** The cases to add, such as those that would settle a question. */
  inputs?: AskedCase[];
  /** A survivor of severity P0, which the feedback never leaves out. */
  critical?: boolean;
  /** The reason given by the comment that suppresses it. */
  suppressed?: string;
}

export interface ReviewStep {
  name: StepName;
  status: 'passed' | 'failed' | 'not run';
  summary: string;
}

export interface Review {
  verdict: ReviewVerdict;
  steps: ReviewStep[];
  findings: ReviewFinding[];
  /** In percent, or null when no mutant was judged. */
  mutationScore: number | null;
  threshold: number;
  requirement?: { file: string; text: string };
  /** Each test with the statements of the requirement that it traces to. */
  traces: { file: string; line: number; test: string; statements: string[]; by: string }[];
  /** The assertions that can fail, with each row of a table counted, and those on exact values. */
  assertions: { total: number; exact: number };
  /** Each run of the tests without a mutant. `passed` is not counted once a test has failed. */
  runs: { passed?: number; failed: string[] }[];
  warnings: string[];
}

export const isFailure = ({ severity, suppressed }: ReviewFinding): boolean =>
  severity !== 'NOTE' && suppressed === undefined;

export function verdictOf(findings: ReviewFinding[]): ReviewVerdict {
  for (const step of STEPS) {
    const failures = findings.filter((finding) => finding.step === step && isFailure(finding));
    if (failures.length === 0) continue;
    return failures.some(({ audience }) => audience === 'tests') ? 'WEAK_TESTS' : 'WEAK_CODE';
  }
  return 'ALL_PASS';
}
