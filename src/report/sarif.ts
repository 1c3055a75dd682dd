// SARIF 2.1.0, as GitHub's code scanning reads it.
import type { Finding, Severity } from '../model/finding.ts';
import { packageVersion } from '../config/project.ts';
import { code } from './markdown-text.ts';
import { newFirst } from './novelty.ts';
import { fingerprintOf, ruleFinder, RULES } from './rules.ts';
import type { ReportedRun } from '../model/result.ts';
import { extendSentence, oneLineOf } from './wording.ts';

const LEVELS: Record<Severity, string> = { P0: 'error', P1: 'warning', P2: 'note' };
/** GitHub takes 25,000, but shows this many and picks them by severity, which could hide new ones. */
const MAX_RESULTS = 5000;

/** In a SARIF message, braces mark placeholders and `[text](target)` is a link. */
const literal = (text: string): string => text.replace(/[{}]/g, '$&$&').replaceAll('](', '] (');

/** A finding's location is one line only, because a pull request shows an alert only if all its lines have changed. */
const regionOf = ({ location: { start, end } }: Finding): object => ({
  startLine: start.line,
  startColumn: start.column,
  ...(start.line === end.line && { endColumn: end.column }),
});

export function toSarif(run: ReportedRun, prefix: string): object {
  const ruleOf = ruleFinder(run);
  const rules = Object.entries(RULES).map(([id, { title, help }]) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: `${title}: the tests still pass when this code is changed.` },
    help: { text: help },
    properties: { tags: ['testing', 'mutation-testing'] },
  }));
  const results = newFirst(run)
    .slice(0, MAX_RESULTS)
    .map((finding) => {
      const text = `${oneLineOf(finding)} ${extendSentence(finding, code)}. Replay: ${code(finding.replay)}`;
      const fingerprint = fingerprintOf(finding, prefix);
      const uri = (prefix + finding.file).split('/').map(encodeURIComponent).join('/');
      return {
        ruleId: ruleOf(finding),
        level: LEVELS[finding.severity],
        message: { text: literal(text) },
        locations: [{ physicalLocation: { artifactLocation: { uri }, region: regionOf(finding) } }],
        // GitHub reads only `primaryLocationLineHash`.
        partialFingerprints: { primaryLocationLineHash: fingerprint, 'flipmut/v1': fingerprint },
        ...(run.novelty && { baselineState: finding.new ? 'new' : 'unchanged' }),
        properties: { severity: finding.severity, mutants: finding.mutants },
      };
    });
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'flipmut', version: packageVersion(), rules } },
        columnKind: 'utf16CodeUnits',
        results,
        properties: { findings: run.findings.length },
      },
    ],
  };
}
