// The steps of a review, in order.
import path from 'node:path';
import type { Node } from '@babel/types';
import { FlipmutError } from '../../model/errors.ts';
import { relativeTo } from '../../model/paths.ts';
import type { RunResult } from '../../model/result.ts';
import { plural } from '../../model/spelling.ts';
import { gatedScoreOf, gateFailuresOf } from '../../verdict/gate.ts';
import { withFindings } from '../../report/findings/index.ts';
import { withReporter } from '../../report/index.ts';
import { quieted } from '../../config/options.ts';
import type { Pass } from '../../workspace/pass.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { findSources } from '../../workspace/scope/files.ts';
import { changedLines } from '../../workspace/scope/since.ts';
import type { Session, SessionRequest } from '../../config/session.ts';
import { checkAlignment } from './alignment/index.ts';
import type { UserCommand } from '../../execute/user-command.ts';
import type { Requirement } from './alignment/requirement.ts';
import { investigate, reachedIn, type Investigation } from './cheating/index.ts';
import { concealed, heldOutAmong, heldOutFinding, type HeldOutRequest } from './held-out.ts';
import { importedCode, rangesThatRan } from './loop/imported-code.ts';
import type { OpenQuestions } from './loop/open-questions.ts';
import type { RememberedTests } from './loop/remembered-tests.ts';
import { disableComments, markedMutants, type Allowances } from './loop/suppressions.ts';
import type { Review, ReviewFinding, StepName } from './model.ts';
import { byPlace } from './problem.ts';
import { Evidence } from './quality/evidence.ts';
import { checkQuality, countAssertions } from './quality/index.ts';
import { evidenceIn, notesOn, settleQuestions } from './questions.ts';
import {
  failureFinding,
  flakyFinding,
  gateFindings,
  scoreSummaryOf,
  syntaxFinding,
} from './run-findings.ts';
import { StepLog } from './step-log.ts';
import { readSubject, type Subject } from './subject.ts';
import { eachRunOf, runTests, type TestRuns } from './test-runs.ts';
import { activeTestsIn, testCasesIn } from '../../analysis/tests/test-cases.ts';

const DEFAULT_THRESHOLD = 80;

export interface Loop {
  allowances: Allowances;
  tests: RememberedTests;
  questions: OpenQuestions;
  followsImports: boolean;
}

export interface ReviewRequest extends SessionRequest {
  requirement?: Requirement;
  judge?: Pick<UserCommand, 'command' | 'timeoutSeconds'>;
  heldOut?: HeldOutRequest;
  /** Take every step that can be taken, instead of stopping at the first that fails. */
  all: boolean;
  mutation: boolean;
  /** Set in loop mode, where the writers are not trusted. */
  loop?: Loop;
}

class Reviewer {
  readonly #request: ReviewRequest;
  readonly #session: Session;
  readonly #subject: Subject;
  readonly #workspace: Workspace;
  readonly #steps: StepLog;
  readonly #threshold: number;
  readonly #judge: UserCommand | undefined;
  readonly #heldOut: Set<string>;
  /** Under review, though `mutate` does not name them. */
  readonly #imported: string[];
  readonly #warnings = new Set<string>();
  #runs: TestRuns | undefined;
  #investigation: Investigation | undefined;
  /** The cases that a loop asks for. They go with the test quality, so that the mutants run first. */
  #requests: ReviewFinding[] = [];

  constructor(request: ReviewRequest, workspace: Workspace, session: Session) {
    const { runner, settings } = session;
    const { root } = runner;
    const { judge, cwd, heldOut, loop, requirement } = request;
    const named = (files: string[]): string[] => files.map((file) => relativeTo(root, file));
    const testPaths = runner.testFiles.map((file) => file.path);
    const sourceFiles = findSources(runner, settings.mutate).map(({ file }) => file);
    const productFiles = loop?.followsImports
      ? importedCode(root, sourceFiles, named(testPaths))
      : [];
    this.#request = request;
    this.#session = session;
    this.#workspace = workspace;
    this.#steps = new StepLog(request.all);
    this.#threshold = settings.threshold ?? DEFAULT_THRESHOLD;
    this.#judge = judge && { ...judge, cwd, signal: workspace.signal };
    this.#heldOut = new Set(named(heldOut ? heldOutAmong(testPaths, heldOut) : []));
    this.#imported = productFiles.filter(
      (file) => !sourceFiles.includes(file) && !runner.supportFiles.has(path.join(root, file)),
    );
    this.#subject = readSubject({
      root,
      sourceFiles,
      productFiles,
      testFiles: named(testPaths),
      setupFiles: named([...new Set(runner.testFiles.flatMap((file) => file.setupFiles ?? []))]),
      requirement,
      linesOf: settings.since === undefined ? undefined : changedLines(root, settings.since),
    });
  }

  async review(): Promise<Review> {
    const [steps, subject] = [this.#steps, this.#subject];
    const { requirement } = subject;
    const { loop, mutation } = this.#request;
    const traces = await this.#align();
    const result = steps.isDecided ? undefined : await this.#run();
    const mutationScore = result && this.#wantsMutants ? this.#weighMutants(result) : null;
    if (!mutation) steps.leaveOut('mutation', '--no-mutation');
    // In a loop whoever writes the tests hears all at once, since each round costs a turn.
    if (!steps.isDecided || (loop && steps.verdict === 'WEAK_TESTS')) this.#checkQuality(result);
    // A passing test proves little until the probe has shown that its assertions still run.
    const failures = this.#runs?.failures;
    const isProven = failures?.length || (steps.has('quality') && this.#investigation);
    if (failures?.length) loop?.questions.noteFailure();
    if (this.#canAlign) loop?.tests.update(steps.findings, isProven ? failures : undefined);
    return {
      verdict: steps.verdict,
      steps: steps.close(),
      findings: steps.findings,
      mutationScore,
      threshold: this.#threshold,
      requirement: requirement && { file: requirement.file, text: requirement.text },
      traces: traces.filter(({ file }) => !this.#heldOut.has(file)),
      assertions: countAssertions(subject),
      runs: this.#runs ? eachRunOf(this.#runs, this.#runCount, this.#heldOut) : [],
      warnings: [...this.#warnings],
    };
  }

  get #wantsMutants(): boolean {
    return this.#request.mutation && !this.#steps.isDecided;
  }

  get #reached(): Set<Node> {
    return reachedIn(this.#investigation?.files ?? []);
  }

  get #runCount(): number {
    return Math.max(this.#session.settings.flakyRuns, 2);
  }

  /** The statements that an unreadable file covers would all look uncovered. */
  get #canAlign(): boolean {
    return !this.#subject.syntaxErrors.some(({ isTest }) => isTest);
  }

  readonly #isAllowed = (finding: ReviewFinding): boolean =>
    this.#request.loop?.allowances.allows(this.#subject.root, finding) ?? false;

  readonly #withAllowances = (finding: ReviewFinding): ReviewFinding =>
    this.#request.loop?.allowances.applyTo(this.#subject.root, finding) ?? finding;

  #take(name: StepName, findings: ReviewFinding[], summary?: string): void {
    const shown = findings
      .map(this.#withAllowances)
      .map((finding) => (this.#heldOut.has(finding.file) ? concealed(finding) : finding));
    this.#steps.take(name, shown, summary);
  }

  async #align(): Promise<Review['traces']> {
    const { requirement } = this.#subject;
    if (!requirement || !this.#canAlign) {
      const why = requirement ? 'a test file could not be parsed' : 'no --requirement';
      this.#steps.leaveOut('alignment', why);
      return [];
    }
    const subject = { ...this.#subject, requirement };
    const { findings, traces } = await checkAlignment(requirement, subject, this.#judge);
    const rewritten = await this.#request.loop?.tests.check(
      subject,
      this.#heldOut,
      this.#isAllowed,
      this.#judge,
    );
    this.#take('alignment', [...(rewritten ?? []), ...findings]);
    return traces;
  }

  /** Undefined when the tests do not pass. */
  async #run(): Promise<RunResult | undefined> {
    const { syntaxErrors, tests, root } = this.#subject;
    if (syntaxErrors.some(({ isTest }) => !isTest)) {
      this.#steps.leaveOut('flakiness', 'the code could not be parsed');
      const summary = plural(syntaxErrors.length, 'syntax error');
      return void this.#take('failures', syntaxErrors.map(syntaxFinding), summary);
    }
    if (
      tests.length > 0 &&
      tests.every((module) => testCasesIn(module).length > 0 && activeTestsIn(module).length === 0)
    ) {
      this.#steps.leaveOut('flakiness', 'every test is skipped');
      this.#steps.leaveOut('failures', 'every test is skipped');
      return undefined;
    }
    let pass = await this.#workspace.plan({ checksEveryFile: true });
    const runs = (this.#runs = await runTests(pass, root));
    this.#takeTestSteps(runs);
    const unmutated = runs.records && (await this.#finish(pass));
    if (!this.#steps.isDecided) await this.#checkCheating();
    if (!unmutated || !this.#wantsMutants) return unmutated;

    // The experiments have had the workers, so the mutants get a pass of their own.
    const { settings } = this.#session;
    settings.mutate = [...settings.mutate, ...rangesThatRan(this.#imported, this.#reached)];
    pass = await this.#workspace.plan({ checksEveryFile: true });
    const again = await runTests(pass, root);
    if (!again.records) return void this.#takeTestSteps((this.#runs = again));
    for await (const _verdict of pass.judge());
    const result = await this.#finish(pass);
    // So that `flipmut show` and the others can go on from a review.
    await withReporter(quieted(settings), result.root, (reporter) => reporter.onEnd(result));
    return result;
  }

  async #finish(pass: Pass): Promise<RunResult> {
    const judged = { ...(await pass.finish()), threshold: this.#threshold };
    const result = withFindings(judged, this.#session.settings);
    if (result.interrupted) throw new FlipmutError('The review was interrupted.');
    for (const warning of result.warnings) this.#warnings.add(warning);
    return result;
  }

  #takeTestSteps({ flakyTests, failures, records }: TestRuns): void {
    const flaky =
      flakyTests.length > 0
        ? plural(flakyTests.length, 'flaky test')
        : `none in ${plural(this.#runCount, 'run')}`;
    this.#take('flakiness', flakyTests.map(flakyFinding), flaky);
    if (this.#steps.isDecided) return;
    const findings = failures.map((failure) => {
      const unreadable = this.#subject.syntaxErrors.find(
        ({ file }) => file === failure.file && !failure.name,
      );
      return unreadable ? syntaxFinding(unreadable) : failureFinding(failure);
    });
    const isHidden = ({ file, audience }: ReviewFinding): boolean =>
      this.#heldOut.has(file) && audience === 'code';
    const hidden = failures.filter((_, index) => isHidden(findings[index]!));
    const open = findings.filter((finding) => !isHidden(finding));
    if (hidden.length > 0) open.push(heldOutFinding(hidden, this.#subject, open.length === 0));
    const passed = [...(records?.values() ?? [])].flat().filter(({ state }) => state === 'passed');
    this.#take(
      'failures',
      open,
      failures.length > 0 ? `${failures.length} failing` : `${passed.length} passed`,
    );
  }

  async #checkCheating(): Promise<void> {
    const { tests, sources, requirement } = this.#subject;
    const visible = tests.map(({ file }) => file).filter((file) => !this.#heldOut.has(file));
    const found = (this.#investigation = await investigate(
      this.#workspace,
      this.#subject,
      visible,
    ));
    if (this.#workspace.signal.aborted) throw new FlipmutError('The review was interrupted.');
    for (const warning of [...found.warnings, ...this.#workspace.takeNotices()])
      this.#warnings.add(warning);
    const { loop } = this.#request;
    const settle = (findings: ReviewFinding[]): Promise<ReviewFinding[]> =>
      settleQuestions(findings.map(this.#withAllowances), requirement, this.#judge);
    if (!loop) {
      const findings = await settle([...evidenceIn(found), ...notesOn(found, requirement)]);
      return this.#take('cheating', findings.toSorted(byPlace));
    }
    const hasHeldOut = this.#heldOut.size > 0;
    const followed = await loop.questions.follow(found, this.#subject, settle, hasHeldOut);
    this.#requests = followed.filter(({ step }) => step === 'quality');
    const inUse = sources.filter(
      ({ file }) =>
        !this.#imported.includes(file) || rangesThatRan([file], this.#reached).length > 0,
    );
    this.#take('cheating', [
      ...evidenceIn(found),
      ...followed.filter(({ step }) => step === 'cheating'),
      ...disableComments(inUse).filter((each) => !this.#isAllowed(each)),
    ]);
  }

  #weighMutants(result: RunResult): number | null {
    const failures = gateFailuresOf({ ...result, threshold: this.#threshold, shard: undefined });
    this.#take('mutation', gateFindings(result, failures), scoreSummaryOf(result, failures));
    return gatedScoreOf(result.counts);
  }

  #checkQuality(result: RunResult | undefined): void {
    const [{ loop }, found] = [this.#request, this.#investigation];
    const marks = loop ? markedMutants(this.#workspace.scope?.sources ?? []) : [];
    const silenced = (result && found && loop?.tests.silencedIn(found)) || [];
    // A requirement may have no answer at any edge, so edges are asked for no longer than other cases.
    const isSettled = !this.#requests[0] && Object.keys(loop?.questions.stored.closed ?? {})[0];
    this.#take('quality', [
      ...checkQuality(this.#subject, {
        records: this.#runs?.records,
        evidence: result && new Evidence(result),
        reached: this.#reached,
        isLoop: loop !== undefined,
      }).filter(({ pattern }) => !isSettled || pattern !== 'no-edge-case'),
      ...[...this.#requests, ...marks, ...silenced].filter((each) => !this.#isAllowed(each)),
    ]);
  }
}

export function runReview(request: ReviewRequest, signal?: AbortSignal): Promise<Review> {
  const flaky = request.all ? 'exclude' : 'stop';
  const options = { ...request.options, allTests: true, flaky, failing: 'stop' } as const;
  return Workspace.use({ ...request, options }, signal, async (workspace) =>
    new Reviewer(request, workspace, await workspace.open()).review(),
  );
}
