// The plain tier behind the contract of a worker. Its unit is a test file, or a group of them that
// one command runs. What it calls a test is one file of such a group.
import type { Input } from '../model/inputs.ts';
import { applyEdit } from '../model/mutant.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import type { Finished, Outcome, Recording, RunRequest, TestRecord } from '../model/run.ts';
import { ALL_FILES, type TestFile } from '../model/test-file.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { namedIn } from '../worker/plain-order.ts';
import type { PlainRequest, PlainRun, PlainRuns } from './plain-run.ts';
import { SharedBuild } from './shared-build.ts';
import { brokenText, instrumentedText, probesOf } from './source-texts.ts';

const TELLING_LINE = /error|expected|fail|not ok|✖|✗/i;

/** The part of a failed command's output that most likely says why. */
function reasonIn(output: string): string {
  const lines = output
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const start = lines.findIndex((line) => TELLING_LINE.test(line));
  return (
    (start < 0 ? lines.slice(-3) : lines.slice(start, start + 3)).join('\n') ||
    'The test command fails'
  );
}

export class PlainWorker {
  /** By absolute path. */
  #sources = new Map<string, InstrumentedFile>();
  #overlays: Record<string, string> = {};
  #build: SharedBuild | undefined;
  readonly #runs: PlainRuns;
  readonly #testFileCount: number | undefined;
  /** Runs whose answer holds for every mutant, and that are therefore made once. */
  readonly #answers = new Map<string, Outcome>();
  readonly #usesNetwork = new Set<TestFile>();

  /** `testFileCount` is that of the whole command, if it is known. */
  constructor(runs: PlainRuns, testFileCount: number | undefined) {
    this.#testFileCount = testFileCount;
    this.#runs = runs;
  }

  load(sources: Map<string, InstrumentedFile>, overlays = new Map<string, string>()): void {
    this.#sources = sources;
    this.#overlays = Object.fromEntries(overlays);
    this.#answers.clear();
    this.#runs.noteEdits();
    this.#build = undefined;
  }

  /** The outcome of an earlier run that asked the same, if the request allows that. */
  answerTo(request: RunRequest): Outcome | undefined {
    return this.#answers.get(this.#questionOf(request) ?? '');
  }

  async run(
    request: RunRequest,
    limits: Pick<PlainRequest, 'limitMilliseconds' | 'permits'>,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { file, only, mutant, record, tripwire } = request;
    const requestWith = (texts: Record<string, string>): PlainRequest => ({
      ...this.#selectionOf(request),
      ...limits,
      texts: { ...this.#overlays, ...texts },
    });
    const real: PlainRequest = {
      ...requestWith(this.#textsFor(request)),
      watched: record === 'file' ? [...this.#sources.keys()] : [],
      reports: record === 'tests' ? 'coverage' : record && 'inputs',
    };
    const build = (await this.#runs.usesBuild(real.only, signal))
      ? this.#buildFor(request)
      : undefined;
    const run =
      (await build?.run(real, mutant?.index ?? -1, signal)) ?? (await this.#runs.run(real, signal));
    if (run.result === 'timed out') return { kind: 'overdue' };
    const { events } = run;
    const own = events.flatMap(([type, port]) => (type === 'free port' ? [port] : []));
    if (events.some(([type, port]) => type === 'port' && !own.includes(port)))
      this.#usesNetwork.add(file);
    const recording = record && this.#recordingOf(run, request);
    if (recording && record === 'tests' && run.result === 'passed') {
      const silent = this.#sourcesWithoutHits(recording);
      const broken = Object.fromEntries(silent.map((name) => [name, brokenText(name)]));
      const check = silent.length > 0 && (await this.#runs.run(requestWith(broken), signal));
      recording.loadedElsewhere = check && check.result !== 'passed' ? silent : [];
    }
    const message = record || !(mutant || tripwire) ? run.output.trim() : reasonIn(run.output);
    const test = only?.length === 1 && file.stepDown?.tier === 'plain' ? only[0] : undefined;
    const taken = namedIn(events, 'took');
    const outcome: Finished = {
      kind: 'finished',
      testsRun: 1,
      failures: run.result === 'passed' ? [] : [{ test, error: { message }, timedOut: false }],
      unhandled: [],
      mutantReached: mutant !== undefined || namedIn(events, 'read').length > 0,
      outOfFuel: false,
      steps: 0,
      milliseconds: run.milliseconds,
      testMilliseconds: 0,
      skippedWaits: false,
      hadChildren: true,
      residentBytes: 0,
      taken,
      // Each plain run has a copy of its own, so only what lies outside is shared.
      wrote: taken.some((permit) => permit.startsWith('write ')),
      blocked: namedIn(events, 'blocked')[0],
      recording,
      inputs: record === 'file' ? this.#inputsOf(run, file) : [],
    };
    const question = this.#questionOf(request);
    if (question && !outcome.blocked && (tripwire || run.result === 'passed'))
      this.#answers.set(question, outcome);
    return outcome;
  }

  #buildFor({ maySwitch, tripwire }: RunRequest): SharedBuild | undefined {
    const hasOverlays = Object.keys(this.#overlays).length > 0;
    if (!maySwitch || tripwire || hasOverlays) return undefined;
    return (this.#build ??= new SharedBuild(this.#runs, this.#sources));
  }

  /** A server may have been changed by mutants since, so a run that uses one is always made. */
  #questionOf(request: RunRequest): string | undefined {
    if (!request.mayBeRepeat || this.#usesNetwork.has(request.file)) return undefined;
    return JSON.stringify([this.#selectionOf(request), request.tripwire]);
  }

  #selectionOf({ file, only }: RunRequest): Pick<PlainRequest, 'only'> {
    const { root } = this.#runs.settings;
    const all = file.path === root ? file.members : [relativeTo(root, file.path)];
    const files = file.stepDown?.tier === 'plain' && only && !only.includes(ALL_FILES) ? only : all;
    // A runner may treat a list of files otherwise than its whole suite.
    if (files && files.length === this.#testFileCount) return {};
    const project = file.project || undefined;
    return { only: files || project ? { files: files ?? [], project } : undefined };
  }

  #textsFor({ mutant, record, tripwire }: RunRequest): Record<string, string> {
    if (record === 'tests')
      return Object.fromEntries(
        [...this.#sources].map(([file, it]) => [file, instrumentedText(it)]),
      );
    if (tripwire) return { [tripwire]: brokenText(tripwire) };
    const source = mutant && this.#sources.get(mutant.path)?.source;
    return mutant && source !== undefined ? { [mutant.path]: applyEdit(source, mutant.edit) } : {};
  }

  /** Tests may still use such a source: as text, or where the switch cannot report. */
  #sourcesWithoutHits({ probes, reached }: Recording): string[] {
    const [hit, met] = [new Set(probes.map(([probe]) => probe)), new Set(reached)];
    return [...this.#sources].flatMap(([file, source]) => {
      const isHit =
        probesOf(source).some((probe) => hit.has(probe)) ||
        source.mutants.some(({ index }) => met.has(index));
      return isHit || source.mutants.length === 0 ? [] : file;
    });
  }

  #recordingOf({ events, result, milliseconds }: PlainRun, request: RunRequest): Recording {
    const tests = new Map<string, TestRecord & { reached: number[] }>();
    const probes = new Map<number, number>();
    // A process that a test starts cannot tell its test file, unless there is only one.
    const [sole = ALL_FILES, another] = request.file.members ?? [];
    const unnamed = another ? ALL_FILES : sole;
    for (const event of events) {
      if (event[0] !== 'mutant' && event[0] !== 'probe') continue;
      const key = event[2] ? relativeTo(this.#runs.settings.root, event[2]) : unnamed;
      const state = result === 'passed' ? 'passed' : 'failed';
      if (!tests.has(key)) tests.set(key, { key, name: key, state, milliseconds, reached: [] });
      if (event[0] === 'probe')
        probes.set(event[1], (probes.get(event[1]) ?? 0) + Math.ceil(event[3] / 2));
      else tests.get(key)!.reached.push(event[1]);
    }
    const records = [...tests.values()].toSorted((a, b) => (a.key < b.key ? -1 : 1));
    const reached = [...new Set(records.flatMap((test) => test.reached))];
    return {
      tests: records.map((test) => ({ ...test, infected: test.reached })),
      reached,
      infected: reached,
      reachedOutsideTests: [],
      probes: [...probes],
      exclusive: this.#usesNetwork.has(request.file),
      loadedElsewhere: [...this.#sources.keys()],
      bypassed: [],
      stringified: [],
    };
  }

  /** Any part of the command may be native, so all the project's files and all variables count. */
  #inputsOf({ events }: PlainRun, file: TestFile): Input[] {
    const { root, guardFor } = this.#runs.settings;
    const { systemTemp, repository } = guardFor(undefined);
    const isLasting = (input: string): boolean =>
      !isWithin(root, input) && (isWithin(repository, input) || !isWithin(systemTemp, input));
    return [
      `tree:${root}`,
      'env:*',
      'unknown:functions',
      ...(this.#usesNetwork.has(file) ? (['unknown:files'] as const) : []),
      ...namedIn(events, 'input')
        .filter(isLasting)
        .map((input): Input => `file:${input}`),
    ];
  }
}
