// From undetected mutants to ranked findings. Nothing here reads a source or runs a test.
import { digestOf } from '../../analysis/digest.ts';
import { pathsIn } from '../../analysis/path.ts';
import { ExitCode } from '../../model/errors.ts';
import type { Finding, Severity } from '../../model/finding.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import type { FileResult, JudgedMutant, JudgedRun, RunResult } from '../../model/result.ts';
import { isUndetected } from '../../model/verdict.ts';
import { loggingCallsIn } from '../../mutate/surroundings.ts';
import { gateFailuresOf } from '../../verdict/gate.ts';
import { diffOf, splitLines } from './diff.ts';
import { gapsOf } from './gaps.ts';
import { needOf } from './remedy.ts';
import { replayOf, type ReplayOptions } from './replay.ts';
import type { SecurityOptions } from './security/overrides.ts';
import { sentenceOf } from './sentence.ts';
import { rankOf, rate } from './severity.ts';
import { sitesOf } from './sites.ts';
import { withTestsToExtend } from './test-to-extend.ts';

/** `root` is where the compilers of templates are looked for. */
export type FindingOptions = SecurityOptions &
  ReplayOptions &
  Partial<Pick<JudgedRun, 'root' | 'novelty'>>;
export type JudgedFile = Pick<FileResult, 'file' | 'source' | 'mutants'>;

interface Ranked {
  finding: Omit<Finding, 'tests' | 'replay'>;
  /** The severity of each mutant, by its id. */
  severities: [string, Severity][];
  worth: number;
}

/** Watch mode would otherwise rank every file of the standing report again on each save. */
const analyses = new Map<string, { key: string; ranked: Ranked[] }[]>();

/** New mutants are found apart from old ones, so that a new finding has the place and severity of what is new. */
const kindOf = (mutant: JudgedMutant, { novelty }: FindingOptions): string =>
  mutant.wontFix !== undefined ? 'wontFix' : novelty && mutant.new ? 'new' : 'old';

function analyse({ file, source, mutants }: JudgedFile, options: FindingOptions): Ranked[] {
  const { program, undetected, reached } = sitesOf(file, source, mutants, options.root);
  const facts = { reached, logs: loggingCallsIn(pathsIn(program)) };
  const lines = splitLines(source);
  const rated = undetected.map((site) => rate(site, facts, source, options));
  const kinds = groupedBy(rated, ({ mutant }) => kindOf(mutant, options));
  const gaps = [...kinds.values()].flatMap((sites) => gapsOf(sites, reached));
  return gaps.map((gap) => {
    const { sites } = gap;
    const lead = sites[0]!.mutant;
    const { severity, worth, security } = rankOf(gap);
    const needs = needOf(gap, reached);
    const finding: Ranked['finding'] = {
      id: lead.id,
      severity,
      status: lead.status as Finding['status'],
      file,
      location: lead.location,
      functionName: lead.functionName,
      message: sentenceOf(gap, source),
      ...(needs && { needs }),
      diff: diffOf(lead, lines),
      mutants: sites.map(({ mutant }) => mutant.id),
      ...(security && { security }),
    };
    return { finding, severities: sites.map((site) => [site.mutant.id, site.severity]), worth };
  });
}

function analysisOf(judged: JudgedFile, options: FindingOptions): Ranked[] {
  const { file, source, mutants } = judged;
  if (!mutants.some(({ status }) => isUndetected(status))) return [];
  const { root, securityPaths, securityNames } = options;
  const verdicts = mutants.map((it) => [
    it.id,
    it.status,
    it.statusReason,
    it.differs,
    kindOf(it, options),
  ]);
  const key = digestOf(JSON.stringify([root, securityPaths, securityNames, source, verdicts]));
  const kept = analyses.get(file) ?? [];
  const entry = kept.find((it) => it.key === key) ?? { key, ranked: analyse(judged, options) };
  // A save ranks a file twice: as its run has it, and as the standing report has it.
  analyses.set(file, [entry, ...kept.filter((it) => it !== entry).slice(0, 1)]);
  return entry.ranked;
}

function rankedIn(judged: JudgedFile, options: FindingOptions) {
  const byId = new Map(judged.mutants.map((mutant) => [mutant.id, mutant]));
  return analysisOf(judged, options).map((ranked) => {
    const mutants = ranked.finding.mutants.flatMap((id) => byId.get(id) ?? []);
    const { coveredBy = [], wontFix } = mutants[0] ?? {};
    const isNew = mutants.some((mutant) => mutant.new);
    const finding: Finding = {
      ...ranked.finding,
      tests: coveredBy,
      replay: replayOf(mutants, options),
      ...((isNew || options.novelty) && { new: isNew }),
      ...(mutants.some(({ outOfDate }) => outOfDate) && { outOfDate: true }),
      ...(wontFix !== undefined && { wontFix }),
    };
    return { ...ranked, finding };
  });
}

/** The findings, worst first, and the severity of each undetected mutant by its id. */
export function findingsOf(files: JudgedFile[], options: FindingOptions = {}) {
  const ranked = files
    .flatMap((file) => rankedIn(file, options))
    .toSorted((a, b) => a.finding.severity.localeCompare(b.finding.severity) || b.worth - a.worth);
  // Where the same tests run the code of one function, one more test may close several findings.
  const keyOf = ({ id, severity, file, functionName, tests }: Finding): string =>
    functionName && tests.length > 0 ? [severity, file, functionName, tests].join('\n') : id;
  const all = ranked.map(({ finding }) => finding);
  return {
    findings: [...groupedBy(all, keyOf).values()].flat(),
    severities: new Map(ranked.flatMap(({ severities }) => severities)),
  };
}

/** Completes a result with its findings, its mutants' severities, and the gate's exit code. */
export function withFindings(
  result: JudgedRun,
  settings: FindingOptions & { failOn?: Severity },
): RunResult {
  const { failOn } = settings;
  const options = { ...settings, ...result.invocation, root: result.root, novelty: result.novelty };
  const { findings: all, severities } = findingsOf(result.files, options);
  const wontFix = all.filter((finding) => finding.wontFix !== undefined);
  const open = all.filter((finding) => finding.wontFix === undefined);
  const findings = withTestsToExtend(open, result);
  const fails = gateFailuresOf({ ...result, findings, failOn }).length > 0;
  return {
    ...result,
    files: result.files.map((file) => ({
      ...file,
      mutants: file.mutants.map((mutant) => {
        const severity = severities.get(mutant.id);
        return severity === mutant.severity ? mutant : { ...mutant, severity };
      }),
    })),
    findings,
    wontFix: wontFix.length > 0 ? wontFix : undefined,
    failOn,
    exitCode: fails ? ExitCode.gateFailed : ExitCode.passed,
  };
}
