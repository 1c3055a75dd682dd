import path from 'node:path';
import vm from 'node:vm';
import type { Input } from '../model/inputs.ts';
import { isDependencyPath } from '../model/paths.ts';
import type { Caller } from './inputs/callers.ts';
import { filesInNodeOptions } from './inputs/files.ts';
import {
  observeEnvironment,
  observeProcess,
  type InputSink,
  type Lifetime,
} from './inputs/observer.ts';
import { hasNativeReader } from './inputs/unobservable.ts';
import { intercept } from './patch.ts';

/** The runners' packages whose reads are a test's own, as those of its snapshots are. */
const READS_FOR_TESTS = /^(?:@?vitest|jest-snapshot|@jest\/snapshot)/;

interface Seen {
  inputs: Set<Input>;
  /** By probe. */
  functions: Uint8Array;
  /** How many of the worker's lasting inputs the test file has been given. */
  lasting: number;
}

/** Notes what the runs of each test file depend on, and tells each thing once. */
export class InputWatch {
  /** Set by a plugin that calls `noteModule` for the project files that tests `require`. */
  notesRequiredModules = false;
  /** Tests have loaded native code. */
  hasAddon = false;
  readonly #byTestFile = new Map<string, Seen>();
  /** These count for every test file that runs in this worker after they were read. */
  readonly #lasting = new Set<Input>();
  readonly #ignored = new Set<Input>();
  #seen: Seen | undefined;
  #news: Input[] = [];
  #pauses = 0;
  #compilations = 0;
  readonly #sink: InputSink = {
    activity: () =>
      this.#pauses > 0 ? undefined : this.#seen && !this.#compilations ? 'running' : 'compiling',
    onAddon: () => (this.hasAddon = true),
    has: (input) => this.#lasting.has(input) || this.#ignored.has(input),
    isLoadingModule: (...read) => this.#isLoadingModule(...read),
    add: (input, lifetime) => (lifetime === 'run' ? this.note(input) : this.#lasting.add(input)),
  };

  constructor() {
    observeProcess(this.#sink);
    const keep = (file: string): unknown => this.#lasting.add(`file:${file}`).add(`cached:${file}`);
    filesInNodeOptions(process.execArgv).forEach(keep);
    // Vitest evaluates snapshot serializers and a custom runner once, before any test file.
    intercept(vm, 'runInThisContext', (run, args) => {
      const file = this.#seen ? '' : ((args[1] as vm.ScriptOptions | undefined)?.filename ?? '');
      if (path.isAbsolute(file) && !isDependencyPath(file)) keep(path.normalize(file));
      return run(...args);
    });
  }

  /** Returns the marks of the functions that the test file is already known to enter. */
  begin(testFile: string, probeCount: number): Uint8Array {
    this.#seen = this.#byTestFile.get(testFile) ?? {
      inputs: new Set(),
      functions: new Uint8Array(probeCount),
      lasting: 0,
    };
    this.#byTestFile.set(testFile, this.#seen);
    return this.#seen.functions;
  }

  end(): Input[] {
    // Every worker loads `node:sqlite`, to see what it opens.
    if (hasNativeReader(['wasi'])) this.#lasting.add('unknown:files');
    if (this.#seen && this.#seen.lasting < this.#lasting.size) {
      this.#seen.lasting = this.#lasting.size;
      for (const input of this.#lasting) this.note(input);
    }
    const news = this.#news;
    this.#news = [];
    this.#seen = undefined;
    return news;
  }

  get isRunningTests(): boolean {
    return this.#sink.activity() === 'running';
  }

  forget(): void {
    this.#byTestFile.clear();
  }

  note(input: Input): void {
    if (!this.#seen || this.#seen.inputs.has(input)) return;
    this.#seen.inputs.add(input);
    this.#news[this.#news.length] = input;
  }

  noteModule(file: string): void {
    if (!isDependencyPath(file)) this.note(`module:${file}`);
  }

  /** For a file of the runner's own, so that no stack is taken each time to see who reads it. */
  ignore(file: string): void {
    this.#ignored.add(`file:${file}`);
  }

  /** For work of the runner's own, whose reads are no inputs. */
  paused<T>(work: () => T): T {
    this.#pauses++;
    try {
      return work();
    } finally {
      this.#pauses--;
    }
  }

  /** Marks the start of loading or running a transformer, and returns the function that ends it. */
  beginCompiling(): () => void {
    let isOver = false;
    this.#compilations++;
    return () => {
      if (!isOver) this.#compilations--;
      isOver = true;
    };
  }

  /** For a realm that has a copy of `process`. */
  watchEnvironment(process: NodeJS.Process): void {
    observeEnvironment(process, this.#sink);
  }

  #isLoadingModule({ role, packageName }: Caller, file: string, lifetime: Lifetime): boolean {
    if (role === 'runner') return lifetime === 'process' || !READS_FOR_TESTS.test(packageName);
    return (
      role === 'require' &&
      this.notesRequiredModules &&
      lifetime === 'run' &&
      !file.endsWith('.json')
    );
  }
}
