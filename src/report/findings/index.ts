// From undetected mutants to ranked findings. Nothing here reads a source or runs a test.
import { pathsIn } from '../../analysis/path.ts';
import { ExitCode } from '../../model/errors.ts';
import type { Finding, Severity } from '../../model/finding.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import type { JudgedRun, RunResult } from '../../model/result.ts';
import { isUndetected } from '../../model/verdict.ts';
import { loggingCallsIn } from '../../mutate/surroundings.ts';
import { gateFailuresOf } from '../../verdict/gate.ts';
import { labelledFindings } from '../novelty.ts';
import { diffOf, splitLines } from './diff.ts';
import { fileMemo, type JudgedFile } from './file-memo.ts';
import { gapsOf } from './gaps.ts';
import { needOf } from './remedy.ts';
import { replayOf, type ReplayOptions } from './replay.ts';
import type { SecurityOptions } from './security/overrides.ts';
import { sentenceOf } from './sentence.ts';
import { rankOf, rate } from './severity.ts';
import { sitesOf } from './sites.ts';
import { withTestsToExtend } from './test-to-extend.ts';

/** `root` is where the compilers of templates are looked for. */
export type FindingOptions = SecurityOptions & ReplayOptions & { root?: string };

interface Ranked {
  finding: Finding;
  /** Of each mutant, by its id. */
  severities: [string, Severity][];
  worth: number;
}

/** What follows from a file's code and verdicts alone. */
type Analysed = Omit<Ranked, 'finding'> & { finding: Omit<Finding, 'tests' | 'replay'> };

/** Watch mode would otherwise rank every file of the standing report again on each save. */
const remembered = fileMemo<Analysed[]>();

function analyse({ file, source, mutants }: JudgedFile, options: FindingOptions): Analysed[] {
  const { program, undetected, reached } = sitesOf(file, source, mutants, options.root);
  const facts = { reached, logs: loggingCallsIn(pathsIn(program)) };
  const lines = splitLines(source);
  const rated = undetected.map((site) => rate(site, facts, source, options));
  return gapsOf(rated, reached).map((gap) => {
    const { sites } = gap;
    const lead = sites[0]!.mutant;
    const { severity, worth, security } = rankOf(gap);
    const needs = needOf(gap, reached);
    const finding: Analysed['finding'] = {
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

function rankedIn(judged: JudgedFile, options: FindingOptions): Ranked[] {
  if (!judged.mutants.some(({ status }) => isUndetected(status))) return [];
  const settings = [options.root, options.securityPaths, options.securityNames];
  const byId = new Map(judged.mutants.map((mutant) => [mutant.id, mutant]));
  return remembered(judged, settings, () => analyse(judged, options)).map(
    ({ finding, ...rest }) => {
      const mutants = finding.mutants.map((id) => byId.get(id)!);
      const [tests, replay] = [mutants[0]!.coveredBy, replayOf(mutants, options)];
      return { finding: { ...finding, tests, replay }, ...rest };
    },
  );
}

/** The findings, worst first, and the severity of each undetected mutant by its id. */
export function findingsOf(files: JudgedFile[], options: FindingOptions = {}) {
  const ranked = files
    .flatMap((file) => rankedIn(file, options))
    .toSorted((a, b) => a.finding.severity.localeCompare(b.finding.severity) || b.worth - a.worth);
  // Where the same tests run the code of one function, one more test may close several findings.
  const keyOf = ({ id, severity, file, functionName, tests }: Finding): string =>
    functionName && tests.length > 0 ? [severity, file, functionName, tests].join('\n') : id;
  const groups = groupedBy(
    ranked.map(({ finding }) => finding),
    keyOf,
  );
  return {
    findings: [...groups.values()].flat(),
    severities: new Map(ranked.flatMap(({ severities }) => severities)),
  };
}

/** Completes a result with its findings, its mutants' severities, and the gate's exit code. */
export function withFindings(
  result: JudgedRun,
  settings: FindingOptions & { failOn?: Severity },
): RunResult {
  const { failOn } = settings;
  const options = { ...settings, ...result.invocation, root: result.root };
  const { findings: all, severities } = findingsOf(result.files, options);
  const { findings: labelled, wontFix } = labelledFindings(
    result,
    all,
    (files) => findingsOf(files, options).findings,
  );
  const findings = withTestsToExtend(labelled, result);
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
    wontFix,
    failOn,
    exitCode: fails ? ExitCode.gateFailed : ExitCode.passed,
  };
}
