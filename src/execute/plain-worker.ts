// The plain tier behind the contract of a worker. Its unit is a group of test files that one command
// runs, and what it calls a test is one of those files.
import path from 'node:path';
import { isComponent } from '../analysis/components.ts';
import { isSourceFile } from '../analysis/parse.ts';
import type { Input } from '../model/inputs.ts';
import { applyEdit } from '../model/mutant.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import type { Finished, Outcome, Recording, RunRequest, TestRecord } from '../model/run.ts';
import { ALL_FILES } from '../model/test-file.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { statOf } from '../worker/disk.ts';
import { filesIn } from '../worker/plain-order.ts';
import { runPlain, type PlainRun, type PlainSettings } from './plain-run.ts';
import { readJournals } from './undo.ts';

/** A bare `throw` would make the rest unreachable, which a type checker rejects. */
const TRIPWIRE = "if (Date.now() > 0) throw new Error('flipmut: this file is loaded');";
const TELLING_LINE = /error|expected|fail|not ok|✖|✗/i;

/** Instrumented text names a switch that no type checker in a build step knows. */
const withoutTypeCheck = (file: string, code: string): string =>
  isComponent(file) ? code : code.replace(/^\uFEFF?(#!.*\n)?/, '$1// @ts-nocheck\n');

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
  readonly #settings: PlainSettings;
  /** Runs whose answer holds for every mutant, and that are therefore made once. */
  readonly #answers = new Map<string, Outcome>();
  readonly #usesNetwork = new Set<RunRequest['file']>();

  constructor(settings: PlainSettings) {
    this.#settings = settings;
  }

  load(sources: InstrumentedFile[]): void {
    this.#sources = new Map(
      sources.map((source) => [path.join(this.#settings.root, source.file), source]),
    );
    this.#answers.clear();
  }

  async run(
    request: RunRequest,
    limitMilliseconds: number | undefined,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { file, only, mutant, record, tripwire, guard, mayBeRepeat } = request;
    // A server may have been changed by the mutants since.
    const question =
      mayBeRepeat && !this.#usesNetwork.has(file) && JSON.stringify([file.project, only, tripwire]);
    if (question && this.#answers.has(question)) return this.#answers.get(question)!;
    const files = only && !only.includes(ALL_FILES) ? only : file.members;
    const run = await runPlain(
      this.#settings,
      {
        texts: this.#textsFor(request),
        watched: record ? [...this.#sources.keys()] : [],
        only: files && { files, project: (!file.suite && file.project) || undefined },
        suite: file.suite,
        reports: record === 'tests' ? 'coverage' : record && 'inputs',
        limitMilliseconds,
      },
      guard!,
      signal,
    );
    if (run.result === 'timed out') return { kind: 'overdue' };
    const own = run.events.flatMap(([type, port]) => (type === 'free port' ? [port] : []));
    if (run.events.some(([type, port]) => type === 'port' && !own.includes(port)))
      this.#usesNetwork.add(file);
    const message = record || !(mutant || tripwire) ? run.output.trim() : reasonIn(run.output);
    const test = only?.length === 1 ? only[0] : undefined;
    const outcome: Finished = {
      kind: 'finished',
      testsRun: 1,
      failures: run.result === 'passed' ? [] : [{ test, error: { message }, timedOut: false }],
      unhandled: [],
      mutantReached: filesIn(run.events, 'read').length > 0,
      outOfFuel: false,
      steps: 0,
      milliseconds: run.milliseconds,
      testMilliseconds: 0,
      skippedWaits: false,
      hadChildren: true,
      residentBytes: 0,
      recording: record && this.#recordingOf(run, request),
      inputs: record === 'file' ? this.#inputsOf(run, request) : [],
    };
    if (question && (tripwire || run.result === 'passed')) this.#answers.set(question, outcome);
    return outcome;
  }

  #textsFor({ mutant, record, tripwire }: RunRequest): Record<string, string> {
    if (record === 'tests')
      return Object.fromEntries(
        [...this.#sources].map(([file, { code }]) => [file, withoutTypeCheck(file, code)]),
      );
    const file = tripwire ?? mutant?.path;
    if (!file) return {};
    const { source, prelude } = this.#sources.get(file)!;
    return { [file]: applyEdit(source, mutant?.edit ?? prelude(TRIPWIRE)) };
  }

  #recordingOf({ events, result, milliseconds }: PlainRun, request: RunRequest): Recording {
    const tests = new Map<string, TestRecord & { reached: number[] }>();
    const probes = new Map<number, number>();
    for (const event of events) {
      if (event[0] !== 'mutant' && event[0] !== 'probe') continue;
      const key = event[2] ? relativeTo(this.#settings.root, event[2]) : ALL_FILES;
      const state = result === 'passed' ? 'passed' : 'failed';
      if (!tests.has(key)) tests.set(key, { key, name: key, state, milliseconds, reached: [] });
      if (event[0] === 'probe')
        probes.set(event[1], (probes.get(event[1]) ?? 0) + Math.ceil(event[3] / 2));
      else tests.get(key)!.reached.push(event[1]);
    }
    const records = [...tests.values()].toSorted((a, b) => (a.key < b.key ? -1 : 1));
    const reached = [...new Set(records.flatMap((test) => test.reached))];
    const read = filesIn(events, 'read');
    return {
      tests: records.map((test) => ({ ...test, infected: test.reached })),
      reached,
      infected: reached,
      reachedOutsideTests: [],
      probes: [...probes],
      writes: [],
      exclusive: this.#usesNetwork.has(request.file),
      loadedElsewhere: read,
      bypassed:
        request.record === 'file' && this.#readsPastNode(events, request)
          ? [...this.#sources.keys()].filter((file) => !read.includes(file))
          : [],
      stringified: [],
    };
  }

  /** Whether the tests may get at sources where no edit can follow: through a native build, or not on Node. */
  #readsPastNode(events: PlainRun['events'], { guard }: RunRequest): boolean {
    const { root } = this.#settings;
    const code = filesIn(events, 'input').filter(
      (file) => isWithin(root, file) && isSourceFile(file),
    );
    const journaled = new Set(readJournals(root, [guard!.folder]).map((entry) => entry.path));
    const isBuiltUnseen = (file: string): boolean =>
      !journaled.has(file) && (statOf(file)?.mtimeMs ?? 0) >= guard!.startedAt;
    return (code.length === 0 && filesIn(events, 'read').length === 0) || code.some(isBuiltUnseen);
  }

  /** Any part of the command may be native, so all the project's files and all variables count. */
  #inputsOf({ events }: PlainRun, { file, guard }: RunRequest): Input[] {
    const isBuilt = (input: string): boolean =>
      (statOf(input)?.ctimeMs ?? Infinity) >= guard!.since;
    return [
      `tree:${this.#settings.root}`,
      'env:*',
      'unknown:functions',
      ...(this.#usesNetwork.has(file) ? (['unknown:files'] as const) : []),
      ...filesIn(events, 'input')
        .filter((input) => !isBuilt(input))
        .map((input): Input => `file:${input}`),
    ];
  }
}
