import { describeFlaky } from '../execute/complaints.ts';
import type { JudgedMutant, Ratio, RunResult, Summary } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { Progress } from './progress.ts';
import type { BaselineNews, Reporter, RunPlan } from '../model/reporter.ts';
import { colors, mutantDiffLines, duration, inert, placeOf, table } from './terminal.ts';
import { findingLines, TESTS_SHOWN } from './text-findings.ts';
import { impactLines, scopeNotes } from './text-scope.ts';
import {
  coverageSentence,
  detectedOf,
  isWholeFile,
  listSentences,
  overallSentence,
  pendingSentences,
  scoreLabel,
  shareOf,
  TestNames,
  whyNoScore,
} from './wording.ts';
import { gateFailuresOf } from '../verdict/gate.ts';

/** Survivors are printed as they are found, up to this many. The findings rank all of them. */
const SURVIVORS_SHOWN = 10;
const LONG_RUN_MILLISECONDS = 5 * 60_000;

const share = (ratio: Ratio): string => percent(shareOf(ratio));

function rowOf(name: string, { counts, score, coverage }: Summary): string[] {
  const { Killed, Timeout, Survived, NoCoverage } = counts;
  return [
    inert(name),
    percent(score),
    ...[Killed, Timeout, Survived, NoCoverage].map(String),
    share(coverage.statements),
    share(coverage.functions),
  ];
}

function scoreLine(result: RunResult): string {
  if (result.impact && result.files.length === 0 && !result.interrupted)
    return 'The changes concern no mutant.';
  if (result.score === null) return whyNoScore(result);
  const score = colors.bold(`${scoreLabel(result)}: ${percent(result.score)}`);
  return `${score} (${detectedOf(result)}). ${coverageSentence(result)}`;
}

function notesOf(result: RunResult): string[] {
  const { counts, interrupted, seed } = result;
  const overall = !result.standing && overallSentence(result);
  const notes = [
    ...(overall ? [`${overall} "flipmut findings" lists them all.`] : []),
    ...listSentences(result).map((text) => text.replaceAll('`', '"')),
    ...(result.standing ? [] : scopeNotes(result)),
  ];
  const { checked, disagreed } = result.spotChecks;
  if (checked > 0)
    notes.push(
      `${plural(checked, 'verdict')} spot-checked in a colder tier; ${disagreed || 'none'} disagreed.`,
    );
  if (counts.Ignored > 0)
    notes.push(`${plural(counts.Ignored, 'mutant')} ignored; "flipmut list" says why.`);
  notes.push(...pendingSentences(result).map((text) => (interrupted ? colors.yellow(text) : text)));
  if (seed !== undefined) notes.push(`Repeat this sample with --seed ${seed}.`);
  return [...notes, ...gateFailuresOf(result).map(({ reason }) => colors.red(inert(reason)))];
}

export class TextReporter implements Reporter {
  readonly #root: string;
  readonly #flakyRuns: number;
  #sources = new Map<string, string>();
  #tests = new TestNames([]);
  #survivors = 0;
  #showsSurvivors = true;
  readonly #printed = new Set<string>();
  #progress: Progress | undefined;
  #hasHinted = false;

  constructor(root: string, flakyRuns: number) {
    this.#root = root;
    this.#flakyRuns = flakyRuns;
  }

  onStart(plan: RunPlan): void {
    this.#survivors = 0;
    this.#showsSurvivors = !plan.tellsNew;
    this.#printed.clear();
    this.#sources = new Map(plan.sources.map(({ file, source }) => [file, source]));
    const mutants = plural(plan.mutantCount, 'mutant');
    const scope = `${plan.seed === undefined ? mutants : `a sample of ${mutants}`} in ${plural(plan.sources.length, 'file')}`;
    this.#print(
      `${colors.bold('flipmut')}: ${plan.followsChanges ? 'what has changed' : scope}, with ${plan.runnerTitle}`,
    );
    if (plan.scopeReason) this.#print(colors.dim(inert(plan.scopeReason)));
    this.#progress = new Progress('test files checked', plan.testFileCount);
  }

  onTestFileChecked(): void {
    this.#progress?.step();
  }

  onBaseline({ tests, flakyTests, stepDowns, mutantCount, impact }: BaselineNews): void {
    this.#progress?.stop();
    this.#tests = new TestNames(tests);
    for (const flaky of flakyTests)
      this.#print(`${colors.yellow('Flaky, left out:')} ${describeFlaky(flaky)}`);
    const runs = plural(Math.max(this.#flakyRuns, 2), 'run');
    const which = tests.some(isWholeFile) ? 'The tests' : plural(tests.length, 'test');
    this.#print(
      tests.length > 0 ? `${which} passed ${runs} without a mutant.` : 'No test runs these files.',
    );
    for (const line of stepDowns) {
      this.#printed.add(line);
      this.#print(colors.yellow(inert(line)));
    }
    if (impact) this.#print(...impactLines(impact, mutantCount));
    this.#progress = new Progress('mutants', mutantCount);
  }

  onVerdict(mutant: JudgedMutant): void {
    // Uncovered and reused mutants take no time, and would make the estimate too short.
    if (mutant.status === 'NoCoverage' || mutant.reused) this.#progress?.drop();
    else this.#progress?.step();
    const left = this.#progress?.millisecondsLeft ?? 0;
    if (left > LONG_RUN_MILLISECONDS && !this.#hasHinted) {
      this.#hasHinted = true;
      this.#print(
        '',
        colors.yellow(
          `About ${duration(left)} to go. For less, narrow the run with --mutate GLOB, a test filter or --sample N.`,
        ),
      );
    }
    if (mutant.status !== 'Survived' || !this.#showsSurvivors) return;
    if (++this.#survivors === SURVIVORS_SHOWN + 1)
      this.#print('', colors.dim('More mutants survive. The worst are listed at the end.'));
    if (this.#survivors > SURVIVORS_SHOWN) return;
    this.#printed.add(mutant.id);
    const details = [
      ...mutantDiffLines(mutant, this.#sources.get(mutant.file)!),
      colors.dim(this.#testsOf(mutant)),
    ];
    this.#print(
      '',
      this.#heading(colors.red('Survived'), mutant),
      ...details.map((line) => `  ${line}`),
    );
  }

  onEnd(result: RunResult): void {
    this.close();
    for (const mutant of result.files.flatMap(({ mutants }) => mutants)) {
      if (mutant.status !== 'RuntimeError') continue;
      this.#print(
        '',
        this.#heading(colors.yellow('Not judged'), mutant),
        `  ${inert(mutant.statusReason ?? '')}`,
      );
    }
    if (result.findings.length > 0) this.#print(...findingLines(result, this.#printed));
    const files = result.files.filter(({ score }) => score !== null);
    if (files.length > 0) {
      const [header, ...rows] = table([
        [
          'File',
          'Score',
          'Killed',
          'Timeout',
          'Survived',
          'No coverage',
          'Statements',
          'Functions',
        ],
        ...files.map((file) => rowOf(file.file, file)),
      ]);
      this.#print('', colors.dim(header), ...rows);
    }
    this.#print(
      '',
      ...result.warnings
        .filter((warning) => !this.#printed.has(warning))
        .map((warning) => colors.yellow(`Warning: ${inert(warning)}`)),
      scoreLine(result),
      ...notesOf(result),
    );
  }

  close(): void {
    this.#progress?.stop();
    this.#progress = undefined;
  }

  #heading(label: string, mutant: JudgedMutant): string {
    return `${label} ${placeOf(this.#root, mutant)} ${colors.dim(`${mutant.operator} ${mutant.id}`)}`;
  }

  #testsOf({ coveredBy, static: isStatic }: JudgedMutant): string {
    const elsewhere = isStatic ? 'Ran while the tests loaded' : 'Loaded by a child process';
    return this.#tests.sentence(coveredBy, TESTS_SHOWN, (name) => name) ?? elsewhere;
  }

  #print(...lines: string[]): void {
    this.#progress?.clear();
    process.stdout.write(`${lines.join('\n')}\n`);
  }
}
