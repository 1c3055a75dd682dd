// For a coding agent: only what to do next, in few bytes.
import type { Finding } from '../model/finding.ts';
import { groupedBy } from '../model/grouped-by.ts';
import type { Reporter } from '../model/reporter.ts';
import type { RunResult } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { failingFindingsOf, gateFailuresOf } from '../verdict/gate.ts';
import { newAmong } from './novelty.ts';
import { inert, placeOf } from './terminal.ts';
import {
  caveatsOf,
  judgedIn,
  diffLinesOf,
  explanationOf,
  extendSentence,
  mutantLister,
} from './wording.ts';

const SHOWN = { findings: 10, mutants: 8 };

/** What fails the gate, or without `failOn`, what is new. */
function toDoIn(result: RunResult, isFailed: boolean): Finding[] {
  const { findings, novelty, failOn, threshold, folderThresholds } = result;
  const failing = failingFindingsOf(result);
  if (failing.length > 0) return failing;
  const hasGate = Boolean(failOn ?? threshold ?? folderThresholds);
  if (hasGate) return isFailed ? findings : [];
  return novelty ? newAmong(findings) : findings;
}

export function toAgentText(result: RunResult): string {
  const failures = gateFailuresOf(result).map(({ reason }) => reason);
  const toDo = toDoIn(result, failures.length > 0);
  // A score would take in old gaps, and so mislead where findings are the gate.
  const score = result.failOn ? '' : ` Score: ${percent(result.score)}.`;
  const judged = `${plural(judgedIn(result), 'mutant')} judged.${score}`;
  const state =
    failures.length > 0 ? 'FAIL' : toDo.length > 0 || result.interrupted ? 'TODO' : 'PASS';
  const head = inert([`flipmut ${state}:`, ...failures, judged, ...caveatsOf(result)].join(' '));
  const othersOf = mutantLister(result);
  const blockOf = (finding: Finding): string[] => [
    `${finding.severity} ${placeOf(result.root, finding)} [${finding.id}] ${explanationOf(finding).join(' ')}`,
    ...diffLinesOf(finding.diff),
    // Code that no test runs has too many mutants, and its diff shows where to begin.
    ...(finding.status === 'Survived' ? othersOf(finding, SHOWN.mutants) : []),
  ];
  const byTest = groupedBy(toDo.slice(0, SHOWN.findings), (finding) => extendSentence(finding));
  const rest = toDo.length - SHOWN.findings;
  return [
    head,
    ...[...byTest].flatMap(([test, findings]) => ['', `${test}:`, ...findings.flatMap(blockOf)]),
    ...(rest > 0 ? ['', `The next run lists ${plural(rest, 'more finding')}.`] : []),
  ].join('\n');
}

export const agentReporter: Reporter = { onEnd: (result) => console.log(toAgentText(result)) };
