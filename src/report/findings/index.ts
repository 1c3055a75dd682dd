// From undetected mutants to ranked findings. Nothing here reads a source or runs a test.
import { ExitCode } from '../../model/errors.ts';
import type { Finding, Severity } from '../../model/finding.ts';
import type { FileResult, JudgedRun, RunResult } from '../../model/result.ts';
import { isUndetected } from '../../model/verdict.ts';
import { gateFailuresOf } from '../../verdict/gate.ts';
import { labelledFindings } from '../novelty.ts';
import { diffOf, splitLines } from './diff.ts';
import { FileMemo } from './file-memo.ts';
import { gapsOf } from './gaps.ts';
import { rankOf } from './rank.ts';
import { needOf } from './remedy.ts';
import { replayOf, type ReplayOptions } from './replay.ts';
import { SecurityClassifier } from './security/classifier.ts';
import { SecurityOverrides, type SecurityOptions } from './security/overrides.ts';
import { sentenceOf } from './sentence.ts';
import { rate } from './severity.ts';
import { sitesOf } from './sites.ts';

/** `root` is where the compilers of templates are looked for. */
export type FindingOptions = SecurityOptions & ReplayOptions & { root?: string };
type JudgedFile = Pick<FileResult, 'file' | 'source' | 'mutants'>;

interface Ranked {
  finding: Finding;
  /** Of each mutant, by its id. */
  severities: [string, Severity][];
  worth: number;
}

/** What follows from a file's code and verdicts alone. */
type Analysed = Omit<Ranked, 'finding'> & { finding: Omit<Finding, 'tests' | 'replay'> };

/** Watch mode would otherwise rank every file of the standing report again on each save. */
const analyses = new FileMemo<Analysed[]>();

function analyse(
  { file, source, mutants }: JudgedFile,
  overrides: SecurityOverrides,
  options: FindingOptions,
): Analysed[] {
  const { program, undetected, reached } = sitesOf(file, source, mutants, options.root);
  const classifier = new SecurityClassifier(file, source, program, overrides);
  const lines = splitLines(source);
  const rated = undetected.map((site) => rate(site, classifier, { source, reached }));
  return gapsOf(rated, reached).map((gap) => {
    const { sites, worst } = gap;
    const lead = sites[0]!.mutant;
    const { severity, worth } = rankOf(gap);
    const needs = needOf(gap, reached);
    const finding: Analysed['finding'] = {
      id: lead.id,
      severity,
      status: lead.status as Finding['status'],
      file,
      location: lead.location,
      functionName: lead.functionName,
      message: sentenceOf(gap, source, reached),
      ...(needs && { needs }),
      diff: diffOf(lead, lines),
      mutants: sites.map(({ mutant }) => mutant.id),
      ...(worst.security && { security: worst.security }),
    };
    return { finding, severities: sites.map((site) => [site.mutant.id, site.severity]), worth };
  });
}

function rankedIn(
  judged: JudgedFile,
  overrides: SecurityOverrides,
  options: FindingOptions,
): Ranked[] {
  if (!judged.mutants.some(({ status }) => isUndetected(status))) return [];
  const { root, securityPaths, securityNames } = options;
  const byId = new Map(judged.mutants.map((mutant) => [mutant.id, mutant]));
  return analyses
    .get(judged, [root, securityPaths, securityNames], () => analyse(judged, overrides, options))
    .map(({ finding, ...rest }) => {
      const mutants = finding.mutants.map((id) => byId.get(id)!);
      const [tests, replay] = [mutants[0]!.coveredBy, replayOf(mutants, options)];
      return { finding: { ...finding, tests, replay }, ...rest };
    });
}

export function rankedFindingsOf(files: JudgedFile[], options: FindingOptions): Ranked[] {
  const overrides = new SecurityOverrides(options);
  return files
    .flatMap((file) => rankedIn(file, overrides, options))
    .toSorted((a, b) => a.finding.severity.localeCompare(b.finding.severity) || b.worth - a.worth);
}

/** The findings, worst first, and the severity of each undetected mutant by its id. */
export function findingsOf(
  files: JudgedFile[],
  options: FindingOptions = {},
): { findings: Finding[]; severities: Map<string, Severity> } {
  const ranked = rankedFindingsOf(files, options);
  return {
    findings: ranked.map(({ finding }) => finding),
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
  const { findings, wontFix } = labelledFindings(
    result,
    all,
    (files) => findingsOf(files, options).findings,
  );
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
