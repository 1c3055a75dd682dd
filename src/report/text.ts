import type { Settings } from '../config/options.ts';
import { describeFlaky } from '../execute/complaints.ts';
import type { Impact, JudgedMutant, RunResult, Summary } from '../model/result.ts';
import { percent, plural } from '../model/spelling.ts';
import { EarlyFindings } from './early-findings.ts';
import { isWholeFile } from './findings/test-to-extend.ts';
import { Progress } from './progress.ts';
import type { BaselineNews, Reporter, RunPlan } from '../model/reporter.ts';
import { colors, coloredDiff, duration, inert, placeOf, table } from './terminal.ts';
import { findingLines, OpenFindings } from './text-findings.ts';
import {
  caveatsOf,
  coverageSentence,
  detectedOf,
  listSentences,
  overallSentence,
  scoreLabel,
  shareOf,
  whyNoScore,
} from './wording.ts';
import { mutantsOf, packagesOf } from '../model/summary.ts';
import { gateFailuresOf } from '../verdict/gate.ts';

/** Survivors wait this long to be printed, so that the best of them can go first. */
const BATCH_MILLISECONDS = 2000;
const FILES_SHOWN = 6;
const LONG_RUN_MILLISECONDS = 5 * 60_000;

function tableOf(title: string, parts: [name: string, summary: Summary][]): string[] {
  const rows = parts
    .filter(([, { score }]) => score !== null)
    .map(([name, { counts, score, coverage }]) => [
      inert(name),
      percent(score),
      ...[counts.Killed + counts.Timeout, counts.Survived, counts.NoCoverage].map(String),
      percent(shareOf(coverage.statements)),
    ]);
  const columns = [title, 'Score', 'Detected', 'Survived', 'No coverage', 'Statements'];
  return rows.length > 0 ? ['', ...table(columns, rows)] : [];
}

function scoreLine(result: RunResult): string {
  if (result.impact && result.files.length === 0 && !result.interrupted)
    return 'The changes concern no mutant.';
  if (result.score === null) return whyNoScore(result);
  const score = colors.bold(`${scoreLabel(result)}: ${percent(result.score)}`);
  return `${score} (${detectedOf(result)}). ${coverageSentence(result)}`;
}

/** False stands for a note that does not apply. */
function notesOf(result: RunResult): (string | false)[] {
  const { counts, interrupted, seed, standing, budget, shard } = result;
  const { checked, disagreed } = result.spotChecks;
  const overall = overallSentence(result);
  const reused = mutantsOf(result).filter((mutant) => mutant.reused).length;
  const ofThisRun = [
    reused > 0 && `${plural(reused, 'verdict')} reused from earlier runs; --force judges anew.`,
    budget !== undefined && `The budget of ${budget} s ran out. The next run goes on from here.`,
    shard !== undefined &&
      `This is shard ${shard.index}/${shard.total}; "flipmut merge" joins them all.`,
  ];
  const isIdleGate = result.onlyNew === true && !result.failOn && !shard;
  return [
    !standing && overall !== undefined && `${overall} "flipmut findings" lists them all.`,
    ...listSentences(result).map((text) => text.replaceAll('`', '"')),
    ...(standing ? [] : ofThisRun),
    checked > 0 &&
      `${plural(checked, 'verdict')} checked by real edits; ${disagreed || 'none'} disagreed.`,
    counts.Ignored > 0 && `${plural(counts.Ignored, 'mutant')} ignored; "flipmut list" says why.`,
    ...caveatsOf(result).map((text) => (interrupted ? colors.yellow(text) : text)),
    isIdleGate && colors.yellow('--only-new fails nothing without --fail-on.'),
    seed !== undefined && `Repeat this sample with --seed ${seed}.`,
    ...gateFailuresOf(result).map(({ reason }) => colors.red(inert(reason))),
  ];
}

function listed(label: string, files: string[]): string[] {
  const more = files.length > FILES_SHOWN ? `, and ${files.length - FILES_SHOWN} more` : '';
  return files.length > 0
    ? [inert(`${label}: ${files.slice(0, FILES_SHOWN).join(', ')}${more}`)]
    : [];
}

const impactLines = ({ changed, modules, tests }: Impact, mutantCount: number): string[] => [
  ...listed('Changed', changed),
  ...listed('Modules that depend on it', modules),
  ...listed('Tests that depend on it', tests),
  ...(mutantCount > 0 ? [`Judging ${plural(mutantCount, 'mutant')}.`] : []),
];

export class TextReporter implements Reporter {
  readonly #root: string;
  readonly #settings: Settings;
  #workload: BaselineNews['workload'];
  /** Set after a save in watch mode, where only what the save has changed is printed. */
  #open: OpenFindings | undefined;
  #early: EarlyFindings | undefined;
  #batchTimer: NodeJS.Timeout | undefined;
  #stepDowns: string[] = [];
  #progress: Progress | undefined;
  #hasHinted = false;

  constructor(root: string, settings: Settings) {
    this.#root = root;
    this.#settings = settings;
  }

  onStart(plan: RunPlan): void {
    this.#open = plan.openFindings && new OpenFindings(this.#root, plan.openFindings);
    this.#early = plan.tellsNew || this.#open ? undefined : new EarlyFindings(plan.sources);
    this.#batchTimer = setInterval(() => this.#printEarlyFindings(), BATCH_MILLISECONDS);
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
    const { tests, testsRunOnce, flakyTests, stepDowns, mutantCount, impact, workload } = news;
    this.#progress?.stop();
    this.#workload = workload;
    for (const flaky of flakyTests)
      this.#print(`${colors.yellow('Flaky, left out:')} ${describeFlaky(flaky)}`);
    const runs = plural(Math.max(this.#settings.flakyRuns, 2), 'run');
    const which = tests.some(isWholeFile) ? 'The tests' : plural(tests.length, 'test');
    const except = testsRunOnce
      ? ` (one run for the ${testsRunOnce} whose files reach no mutant)`
      : '';
    this.#print(
      tests.length > 0
        ? `${which} passed ${runs} without a mutant${except}.`
        : 'No test runs these files.',
    );
    this.#stepDowns = stepDowns;
    this.#print(...stepDowns.map((line) => colors.yellow(inert(line))));
    if (impact) this.#print(...impactLines(impact, mutantCount));
    const work = workload && [...workload.values()].reduce((sum, each) => sum + each, 0);
    this.#progress = new Progress('mutants', mutantCount, work);
  }

  onVerdict(mutant: JudgedMutant): void {
    this.#progress?.step(this.#workload && (this.#workload.get(mutant.id) ?? 0));
    this.#print(...(this.#open?.closedBy(mutant) ?? []));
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
    this.#early?.add(mutant);
  }

  #printEarlyFindings(): void {
    for (const finding of this.#early?.takeBatch({ ...this.#settings, root: this.#root }) ?? []) {
      const heading = `${colors.red('Survived')} ${placeOf(this.#root, finding)} ${inert(finding.message)}`;
      this.#print('', heading, ...coloredDiff(finding.diff).map((line) => `  ${line}`));
    }
  }

  onEnd(result: RunResult): void {
    this.close();
    for (const mutant of mutantsOf(result)) {
      if (mutant.status !== 'RuntimeError') continue;
      this.#print(
        '',
        `${colors.yellow('Not judged')} ${placeOf(this.#root, mutant)} ${colors.dim(mutant.id)}`,
        `  ${inert(mutant.statusReason ?? '')}`,
      );
    }
    const files = result.files.map((file): [string, Summary] => [file.file, file]);
    const tables = [
      ...tableOf('File', files),
      ...tableOf('Package', Object.entries(packagesOf(result) ?? {})),
    ];
    this.#print(...(this.#open?.summaryOf(result) ?? [...findingLines(result), ...tables]));
    this.#print(
      '',
      ...result.warnings
        .filter((warning) => !this.#stepDowns.includes(warning))
        .map((warning) => colors.yellow(`Warning: ${inert(warning)}`)),
      scoreLine(result),
      ...notesOf(result).filter((note) => note !== false),
    );
  }

  close(): void {
    clearInterval(this.#batchTimer);
    this.#progress?.stop();
    this.#progress = undefined;
  }

  #print(...lines: string[]): void {
    if (lines.length === 0) return;
    this.#progress?.clear();
    process.stdout.write(`${lines.join('\n')}\n`);
  }
}
