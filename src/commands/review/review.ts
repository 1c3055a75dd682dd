// The steps of a review, in order.
import { BadBaseline } from '../../execute/bad-baseline.ts';
import type { Baseline } from '../../execute/baseline.ts';
import { FlipmutError } from '../../model/errors.ts';
import { relativeTo } from '../../model/paths.ts';
import type { RunResult } from '../../model/result.ts';
import type { TestRecord } from '../../model/runner.ts';
import { percent, plural } from '../../model/spelling.ts';
import { gatedScoreOf, gateFailuresOf } from '../../verdict/gate.ts';
import { withFindings } from '../../report/findings/index.ts';
import { withReporter } from '../../report/index.ts';
import { quieted } from '../../config/options.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { findSources } from '../../workspace/scope/files.ts';
import { changedLines } from '../../workspace/scope/since.ts';
import type { Session, SessionRequest } from '../../config/session.ts';
import { checkAlignment } from './alignment/index.ts';
import type { UserCommand } from '../../execute/user-command.ts';
import type { Requirement } from './alignment/requirement.ts';
import { checkCheating } from './cheating/index.ts';
import { StepLog } from './step-log.ts';
import { verdictOf, type Review } from './model.ts';
import { Evidence } from './quality/evidence.ts';
import { checkQuality, countAssertions } from './quality/index.ts';
import { failureFinding, flakyFinding, gateFindings, syntaxFinding } from './run-findings.ts';
import { readSubject, type Subject } from './subject.ts';

const DEFAULT_THRESHOLD = 80;

export interface ReviewRequest extends SessionRequest {
  requirement?: Requirement;
  judge?: Pick<UserCommand, 'command' | 'timeoutSeconds'>;
  /** Take every step that can be taken, instead of stopping at the first that fails. */
  all: boolean;
  mutation: boolean;
}

class Reviewer {
  readonly #request: ReviewRequest;
  readonly #session: Session;
  readonly #subject: Subject;
  readonly #workspace: Workspace;
  readonly #stepLog: StepLog;
  readonly #threshold: number;
  #records: Map<string, TestRecord[]> | undefined;

  constructor(request: ReviewRequest, workspace: Workspace, session: Session) {
    const { runner, settings } = session;
    this.#request = request;
    this.#session = session;
    this.#workspace = workspace;
    this.#stepLog = new StepLog(request.all);
    this.#threshold = settings.threshold ?? DEFAULT_THRESHOLD;
    this.#subject = readSubject({
      root: runner.root,
      sourceFiles: findSources(runner, settings.mutate).map(({ file }) => file),
      testFiles: runner.testFiles.map((file) => relativeTo(runner.root, file.path)),
      requirement: request.requirement,
      linesOf: settings.since === undefined ? undefined : changedLines(runner.root, settings.since),
    });
  }

  async review(): Promise<Review> {
    const [stepLog, subject] = [this.#stepLog, this.#subject];
    const traces = await this.#align();
    const result = stepLog.isDecided ? undefined : await this.#run();
    const mutationScore = result && this.#wantsMutants ? this.#weighMutants(result) : null;
    if (!this.#request.mutation) stepLog.leaveOut('mutation', '--no-mutation');
    stepLog.take('quality', () =>
      checkQuality(subject, this.#records, result && new Evidence(result)),
    );
    const { steps, findings } = stepLog.close();
    return {
      verdict: verdictOf(findings),
      steps,
      findings,
      mutationScore,
      threshold: this.#threshold,
      requirement: subject.requirement && {
        file: subject.requirement.file,
        text: subject.requirement.text,
      },
      traces,
      assertions: countAssertions(subject),
      warnings: result?.warnings ?? [],
    };
  }

  get #wantsMutants(): boolean {
    return this.#request.mutation && !this.#stepLog.isDecided;
  }

  async #align(): Promise<Review['traces']> {
    const { requirement, tests, syntaxErrors, isInScope } = this.#subject;
    // The statements that an unreadable file covers would all look uncovered.
    if (!requirement || syntaxErrors.some(({ isTest }) => isTest)) {
      this.#stepLog.leaveOut(
        'alignment',
        requirement ? 'a test file could not be parsed' : 'no --requirement',
      );
      return [];
    }
    const { judge, cwd } = this.#request;
    const { findings, traces } = await checkAlignment(
      requirement,
      tests,
      isInScope,
      judge && { ...judge, cwd, signal: this.#workspace.signal },
    );
    this.#stepLog.take('alignment', () => findings);
    return traces;
  }

  /** Undefined when the tests do not pass. */
  async #run(): Promise<RunResult | undefined> {
    const { settings } = this.#session;
    const { syntaxErrors } = this.#subject;
    if (syntaxErrors.some(({ isTest }) => !isTest)) {
      this.#stepLog.leaveOut('flakiness', 'the code could not be parsed');
      this.#stepLog.take(
        'failures',
        () => syntaxErrors.map(syntaxFinding),
        plural(syntaxErrors.length, 'syntax error'),
      );
      return void this.#stepLog.take('cheating', () => checkCheating(this.#subject));
    }
    try {
      const pass = await this.#workspace.plan({ checksEveryFile: true });
      const baseline = await pass.baseline();
      if (baseline) this.#takeBaseline(baseline);
      if (this.#wantsMutants) for await (const _verdict of pass.judge());
      const result = withFindings(
        { ...(await pass.finish()), threshold: this.#threshold },
        settings,
      );
      if (result.interrupted) throw new FlipmutError('The review was interrupted.');
      // So that `flipmut show` and the others can go on from a review.
      if (this.#wantsMutants)
        await withReporter(quieted(settings), result.root, (reporter) => reporter.onEnd(result));
      return result;
    } catch (error) {
      if (!(error instanceof BadBaseline)) throw error;
      return void this.#takeTestSteps(error);
    }
  }

  #takeBaseline({ files, flakyTests }: Baseline): void {
    const records = (this.#records = new Map<string, TestRecord[]>());
    for (const { file, recording } of files) {
      const name = relativeTo(this.#session.runner.root, file.path);
      records.set(name, [...(records.get(name) ?? []), ...recording.tests]);
    }
    const passed = [...records.values()].flat().filter(({ state }) => state === 'passed').length;
    this.#takeTestSteps({ flakyTests, failures: [] }, passed);
  }

  #takeTestSteps(
    { flakyTests, failures }: Pick<BadBaseline, 'flakyTests' | 'failures'>,
    passed = 0,
  ): void {
    const { flakyRuns } = this.#session.settings;
    const flaky =
      flakyTests.length > 0
        ? plural(flakyTests.length, 'flaky test')
        : `none in ${plural(Math.max(flakyRuns, 2), 'run')}`;
    this.#stepLog.take('flakiness', () => flakyTests.map(flakyFinding), flaky);
    const findingOf = (failure: BadBaseline['failures'][number]) => {
      const unreadable = this.#subject.syntaxErrors.find(
        ({ file }) => file === failure.file && !failure.name,
      );
      return unreadable ? syntaxFinding(unreadable) : failureFinding(failure);
    };
    this.#stepLog.take(
      'failures',
      () => failures.map(findingOf),
      failures.length > 0 ? `${failures.length} failing` : `${passed} passed`,
    );
    this.#stepLog.take('cheating', () => checkCheating(this.#subject));
  }

  #weighMutants(result: RunResult): number | null {
    const score = gatedScoreOf(result.counts);
    const { Killed, Timeout, Survived, NoCoverage, RuntimeError, Pending } = result.counts;
    const detected = `${Killed + Timeout} of ${Killed + Timeout + Survived + NoCoverage + RuntimeError} detected`;
    const failures = gateFailuresOf({ ...result, threshold: this.#threshold, shard: undefined });
    const unjudged = Pending > 0 ? `, ${Pending} not judged` : '';
    const failOn = failures.some(({ kind }) => kind === 'fail-on')
      ? `, --fail-on ${result.failOn}`
      : '';
    const summary =
      score === null
        ? `no mutant ${Pending > 0 ? 'was judged' : 'in scope'}`
        : `${percent(score)}, ${detected}${unjudged}, threshold ${this.#threshold}%${failOn}`;
    this.#stepLog.take('mutation', () => gateFindings(result, failures), summary);
    return score;
  }
}

export function runReview(request: ReviewRequest, signal?: AbortSignal): Promise<Review> {
  const flaky = request.all ? 'exclude' : 'stop';
  const options = { ...request.options, allTests: true, flaky, failing: 'stop' } as const;
  return Workspace.use({ ...request, options }, signal, async (workspace) =>
    new Reviewer(request, workspace, await workspace.open()).review(),
  );
}
