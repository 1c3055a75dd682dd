// From undetected mutants to ranked findings. Nothing here reads a source or runs a test.
import { ExitCode } from '../../model/errors.ts';
import type { Finding, Severity } from '../../model/finding.ts';
import type { FileResult, JudgedRun, RunResult } from '../../model/result.ts';
import { isUndetected } from '../../model/verdict.ts';
import { gateFailuresOf } from '../../verdict/gate.ts';
import { labelledFindings } from '../novelty.ts';
import { diffOf, splitLines } from './diff.ts';
import { gapsOf } from './gaps.ts';
import { rankOf } from './rank.ts';
import { needOf } from './remedy.ts';
import { replayOf, type ReplayOptions } from './replay.ts';
import { SecurityClassifier } from './security/classifier.ts';
import { SecurityOverrides, type SecurityOptions } from './security/overrides.ts';
import { sentenceOf } from './sentence.ts';
import { rate, type RatedSite } from './severity.ts';
import { sitesOf } from './sites.ts';

/** `root` is where the compilers of templates are looked for. */
export type FindingOptions = SecurityOptions & ReplayOptions & { root?: string };
type JudgedFile = Pick<FileResult, 'file' | 'source' | 'mutants'>;

interface Ranked {
  finding: Finding;
  sites: RatedSite[];
  worth: number;
}

function rankedIn(
  { file, source, mutants }: JudgedFile,
  overrides: SecurityOverrides,
  options: FindingOptions,
): Ranked[] {
  if (!mutants.some(({ status }) => isUndetected(status))) return [];
  const { program, undetected, reached } = sitesOf(file, source, mutants, options.root);
  const classifier = new SecurityClassifier(file, source, program, overrides);
  const lines = splitLines(source);
  const rated = undetected.map((site) => rate(site, classifier, { source, reached }));
  return gapsOf(rated, reached).map((gap) => {
    const { sites, worst } = gap;
    const lead = sites[0]!.mutant;
    const all = sites.map(({ mutant }) => mutant);
    const { severity, worth } = rankOf(gap);
    const needs = needOf(gap, reached);
    const finding: Finding = {
      id: lead.id,
      severity,
      status: lead.status as Finding['status'],
      file,
      location: lead.location,
      functionName: lead.functionName,
      message: sentenceOf(gap, source, reached),
      ...(needs && { needs }),
      diff: diffOf(lead, lines),
      mutants: all.map(({ id }) => id),
      tests: lead.coveredBy,
      replay: replayOf(all, options),
      ...(worst.security && { security: worst.security }),
    };
    return { finding, sites, worth };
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
    severities: new Map(
      ranked.flatMap(({ sites }) => sites.map(({ mutant, severity }) => [mutant.id, severity])),
    ),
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
