import { describeFlaky } from '../engine/complaints.ts';
import type { FlakyTest, JudgedMutant, Ratio, RunResult, Summary, Test } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { gatedScoreOf } from '../model/verdict.ts';
import { Progress } from './progress.ts';
import type { Reporter, RunPlan } from './reporter.ts';
import { colors, diffOf, duration, inert, percent, placeOf, table, testTitle } from './terminal.ts';

const TESTS_SHOWN = 2;
const LONG_RUN_MILLISECONDS = 5 * 60_000;

const share = ({ covered, total }: Ratio): string =>
  percent(total === 0 ? null : (100 * covered) / total);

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

function scoreLine({ counts, score, coverage }: RunResult): string {
  const detected = counts.Killed + counts.Timeout;
  const judged = detected + counts.Survived + counts.NoCoverage;
  if (score === null) return 'No mutant was judged.';
  const label = counts.Pending > 0 ? 'Partial score' : 'Score';
  return (
    `${colors.bold(`${label}: ${percent(score)}`)} (${detected} of ${plural(judged, 'mutant')} detected). ` +
    `Coverage: ${share(coverage.statements)} of statements, ${share(coverage.functions)} of functions.`
  );
}

function notesOf({ counts, interrupted, seed, threshold }: RunResult): string[] {
  const notes: string[] = [];
  if (counts.Ignored > 0)
    notes.push(`${plural(counts.Ignored, 'mutant')} ignored; "flipmut list" says why.`);
  if (interrupted)
    notes.push(colors.yellow(`Interrupted, with ${plural(counts.Pending, 'mutant')} not judged.`));
  else if (counts.Pending > 0) notes.push(`${plural(counts.Pending, 'mutant')} not judged.`);
  if (seed !== undefined) notes.push(`Repeat this sample with --seed ${seed}.`);
  if ((gatedScoreOf(counts) ?? 100) < (threshold ?? 0)) {
    const unjudged =
      counts.RuntimeError > 0 ? ', counting the mutants that could not be judged,' : '';
    notes.push(
      colors.red(
        `The score of ${percent(gatedScoreOf(counts))}${unjudged} is below the threshold of ${threshold}%.`,
      ),
    );
  }
  return notes;
}

export class TextReporter implements Reporter {
  readonly #root: string;
  readonly #flakyRuns: number;
  #plan: RunPlan | undefined;
  #sources = new Map<string, string>();
  #tests = new Map<string, Test>();
  #progress: Progress | undefined;
  #hasHinted = false;

  constructor(root: string, flakyRuns: number) {
    this.#root = root;
    this.#flakyRuns = flakyRuns;
  }

  onStart(plan: RunPlan): void {
    this.#plan = plan;
    this.#sources = new Map(plan.sources.map(({ file, source }) => [file, source]));
    const mutants = plural(plan.mutantCount, 'mutant');
    const runner = plan.runner === 'jest' ? 'Jest' : 'Vitest';
    this.#print(
      `${colors.bold('flipmut')}: ${plan.seed === undefined ? mutants : `a sample of ${mutants}`} in ${plural(plan.sources.length, 'file')}, with ${runner}`,
    );
    this.#progress = new Progress('test files checked', plan.testFileCount);
  }

  onTestFileChecked(): void {
    this.#progress?.step();
  }

  onBaseline({ tests, flakyTests }: { tests: Test[]; flakyTests: FlakyTest[] }): void {
    this.#progress?.stop();
    this.#tests = new Map(tests.map((test) => [test.id, test]));
    for (const flaky of flakyTests)
      this.#print(`${colors.yellow('Flaky, left out:')} ${describeFlaky(flaky)}`);
    const runs = plural(Math.max(this.#flakyRuns, 2), 'run');
    this.#print(
      tests.length > 0
        ? `${plural(tests.length, 'test')} passed ${runs} without a mutant.`
        : 'No test runs these files.',
    );
    this.#progress = new Progress('mutants', this.#plan!.mutantCount);
  }

  onVerdict(mutant: JudgedMutant): void {
    // These take no time, and would make the estimate too hopeful.
    if (mutant.status === 'NoCoverage') this.#progress?.drop();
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
    if (mutant.status !== 'Survived') return;
    const details = [
      ...diffOf(mutant, this.#sources.get(mutant.file)!),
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
      ...result.warnings.map((warning) => colors.yellow(`Warning: ${inert(warning)}`)),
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
    if (coveredBy.length === 0)
      return isStatic ? 'Ran while the tests loaded' : 'Loaded by a child process';
    const shown = coveredBy.slice(0, TESTS_SHOWN).map((id) => testTitle(this.#tests.get(id)!));
    const more = coveredBy.length - shown.length;
    return `Ran in ${shown.join('; ')}${more > 0 ? `; and ${more} more` : ''}`;
  }

  #print(...lines: string[]): void {
    this.#progress?.clear();
    process.stdout.write(`${lines.join('\n')}\n`);
  }
}
