import type { Settings } from '../config/options.ts';
import { describeFlaky } from '../execute/complaints.ts';
import type { JudgedMutant, Ratio, RunResult, Summary } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { SurvivorQueue } from './findings/survivor-queue.ts';
import { Progress } from './progress.ts';
import type { BaselineNews, Reporter, RunPlan } from '../model/reporter.ts';
import { colors, mutantDiffLines, duration, inert, placeOf, table } from './terminal.ts';
import { findingLines, TESTS_SHOWN } from './text-findings.ts';
import { impactLines, scopeNotes } from './text-scope.ts';
import {
  compileErrorNote,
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

/** Survivors wait this long to be printed, so that the best of them can go first. */
const BATCH_MILLISECONDS = { run: 2000, watch: 100 };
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
  if (counts.CompileError > 0) notes.push(compileErrorNote(counts.CompileError));
  if (counts.Ignored > 0)
    notes.push(`${plural(counts.Ignored, 'mutant')} ignored; "flipmut list" says why.`);
  notes.push(...pendingSentences(result).map((text) => (interrupted ? colors.yellow(text) : text)));
  if (result.onlyNew && !result.failOn && !result.shard)
    notes.push(colors.yellow('--only-new fails nothing without --fail-on.'));
  if (seed !== undefined) notes.push(`Repeat this sample with --seed ${seed}.`);
  return [...notes, ...gateFailuresOf(result).map(({ reason }) => colors.red(inert(reason)))];
}

export class TextReporter implements Reporter {
  readonly #root: string;
  readonly #settings: Settings;
  #sources = new Map<string, string>();
  #tests = new TestNames([]);
  #survivors: SurvivorQueue | undefined;
  #batchTimer: NodeJS.Timeout | undefined;
  readonly #printed = new Set<string>();
  #progress: Progress | undefined;
  #hasHinted = false;

  constructor(root: string, settings: Settings) {
    this.#root = root;
    this.#settings = settings;
  }

  onStart(plan: RunPlan): void {
    this.#printed.clear();
    this.#sources = new Map(plan.sources.map(({ file, source }) => [file, source]));
    const options = { ...this.#settings, root: this.#root };
    this.#survivors = plan.tellsNew ? undefined : new SurvivorQueue(this.#sources, options);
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

  onBaseline(news: BaselineNews): void {
    const { tests, testsRunOnce, flakyTests, stepDowns, mutantCount, impact } = news;
    this.#progress?.stop();
    this.#tests = new TestNames(tests);
    for (const flaky of flakyTests)
      this.#print(`${colors.yellow('Flaky, left out:')} ${describeFlaky(flaky)}`);
    const runs = plural(Math.max(this.#settings.flakyRuns, 2), 'run');
    const which = tests.some(isWholeFile) ? 'The tests' : plural(tests.length, 'test');
    const except = testsRunOnce ? `, or one for the ${testsRunOnce} that meet none` : '';
    this.#print(
      tests.length > 0
        ? `${which} passed ${runs} without a mutant${except}.`
        : 'No test runs these files.',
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
    this.#survivors?.add(mutant);
    this.#awaitBatch();
  }

  #awaitBatch(): void {
    if (!this.#survivors?.hasBatch) return;
    this.#batchTimer ??= setTimeout(
      () => {
        this.#batchTimer = undefined;
        for (const mutant of this.#survivors?.takeBatch() ?? []) this.#printSurvivor(mutant);
        this.#awaitBatch();
      },
      BATCH_MILLISECONDS[this.#settings.watch ? 'watch' : 'run'],
    );
  }

  #printSurvivor(mutant: JudgedMutant): void {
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
    for (const mutant of this.#survivors?.takeRest(result.findings) ?? [])
      this.#printSurvivor(mutant);
    if (this.#survivors?.hasTooMany)
      this.#print('', colors.dim('More mutants survive. The worst are listed at the end.'));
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
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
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
