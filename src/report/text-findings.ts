// The ranked findings at the end of a run in the terminal.
import { severityTally, type Finding, type Severity } from '../model/finding.ts';
import { plural } from '../model/spelling.ts';
import type { JudgedMutant, RunResult } from '../model/result.ts';
import { isDetected } from '../model/verdict.ts';
import { colors, inert, coloredDiff, placeOf } from './terminal.ts';
import { newAmong, newFirst } from './novelty.ts';
import { explanationOf, extendSentence, findingsTally, labelsOf, mutantLister } from './wording.ts';

const FINDINGS_SHOWN = 5;
/** New findings are what fails a gate, so a CI log shows more of them. */
const NEW_FINDINGS_SHOWN = 20;
const MUTANTS_SHOWN = 3;

const PAINTS = { P0: colors.red, P1: colors.yellow, P2: colors.cyan };

export const severityBadge = (severity: Severity): string =>
  colors.bold(PAINTS[severity](severity));

/** A tally of all the findings, and the first `count` of them in full. */
export function findingLinesOf(findings: Finding[], count: number, result: RunResult): string[] {
  const othersOf = mutantLister(result);
  const blocks = findings.slice(0, count).flatMap((finding) => {
    const { id, severity, status, functionName, mutants } = finding;
    const notes = [
      functionName,
      mutants.length > 1 && plural(mutants.length, 'mutant'),
      ...labelsOf(finding),
    ];
    const hasSurvived = status === 'Survived';
    const body = [
      ...explanationOf(finding),
      ...(hasSurvived ? coloredDiff(finding.diff) : []),
      ...(hasSurvived ? othersOf(finding, MUTANTS_SHOWN).map(colors.dim) : []),
      colors.dim(extendSentence(finding)),
      colors.dim(inert(finding.replay)),
    ];
    const about = colors.dim(inert([...notes.filter(Boolean), id].join(', ')));
    return [
      '',
      `${severityBadge(severity)} ${placeOf(result.root, finding)} ${about}`,
      ...body.map((line) => `  ${line}`),
    ];
  });
  return [colors.bold(findingsTally(findings)), ...blocks];
}

export function findingLines(result: RunResult): string[] {
  const findings = newFirst(result);
  if (findings.length === 0) return [];
  const fresh = result.novelty ? Math.min(newAmong(findings).length, NEW_FINDINGS_SHOWN) : 0;
  const count = Math.max(fresh, FINDINGS_SHOWN);
  const rest = findings.slice(count);
  return [
    '',
    ...findingLinesOf(findings, count, result),
    ...(rest.length > 0
      ? ['', `… and ${rest.length} more in the report: ${severityTally(rest)}.`]
      : []),
  ];
}

/** Follows the findings that were open before a save. */
export class OpenFindings {
  readonly #root: string;
  /** By the id of each of their mutants that is not yet detected. */
  readonly #byMutant: Map<string, Finding>;
  #closed = 0;

  constructor(root: string, findings: Finding[]) {
    this.#root = root;
    this.#byMutant = new Map(
      findings.flatMap((finding) => finding.mutants.map((id) => [id, finding])),
    );
  }

  /** The line to print if this verdict closes a finding. */
  closedBy({ id, status }: JudgedMutant): string[] {
    const finding = this.#byMutant.get(id);
    if (!finding || !isDetected(status)) return [];
    this.#byMutant.delete(id);
    if (finding.mutants.some((other) => this.#byMutant.has(other))) return [];
    this.#closed++;
    const { severity, message } = finding;
    return [
      `${colors.green('Closed')} ${severity} ${placeOf(this.#root, finding)} ${inert(message)}`,
    ];
  }

  /** In full, only the findings that the save has brought or has closed in part. */
  summaryOf(result: RunResult): string[] {
    const isAsBefore = ({ id, mutants }: Finding): boolean =>
      this.#byMutant.get(id)?.mutants.toSorted().join() === mutants.toSorted().join();
    const changed = result.findings.filter((finding) => !isAsBefore(finding));
    const same = result.findings.length - changed.length;
    return [
      ...findingLines({ ...result, findings: changed }),
      '',
      `${plural(this.#closed, 'finding')} closed${same > 0 ? `, ${same} still open as before` : ''}.`,
    ];
  }
}
