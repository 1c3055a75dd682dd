// GitLab's Code Quality report.
import type { Severity } from '../model/finding.ts';
import { newFirst } from './novelty.ts';
import { fingerprintOf, ruleFinder } from './rules.ts';
import type { ReportedRun } from '../model/result.ts';
import { oneLineOf } from './wording.ts';

const LEVELS: Record<Severity, string> = { P0: 'critical', P1: 'major', P2: 'minor' };

export function toCodeQuality(run: ReportedRun, prefix: string): object[] {
  const ruleOf = ruleFinder(run);
  return newFirst(run).map((finding) => ({
    description: oneLineOf(finding),
    check_name: `flipmut/${ruleOf(finding)}`,
    fingerprint: fingerprintOf(finding, prefix),
    severity: LEVELS[finding.severity],
    location: { path: prefix + finding.file, lines: { begin: finding.location.start.line } },
  }));
}
