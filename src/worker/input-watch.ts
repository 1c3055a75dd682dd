import { readFileSync } from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { findPackage } from '../config/project.ts';
import { namesOf, splitInput, type Input } from '../model/inputs.ts';
import { packageOf, staysLoaded } from '../model/packages.ts';
import { isDependencyPath } from '../model/paths.ts';
import { callers, type Caller } from './inputs/callers.ts';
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
  /** The worker's `version` when the test file was last given what is kept. */
  version: number;
  /** The host has begun another pass, and must be told everything again. */
  isForgotten?: true;
}

/** The folder of the installed package that a path lies in. */
function folderOfPackage(file: string): string | undefined {
  const name = packageOf(file);
  const start = file.lastIndexOf(`${path.sep}node_modules${path.sep}`) + '/node_modules/'.length;
  return name && file.slice(0, start + name.length);
}

function dependenciesOf(folder: string): string[] {
  try {
    const manifest = JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const names = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
    return names.flatMap((name) => findPackage(name, folder) ?? []);
  } catch {
    return []; // A generated package need not have a manifest.
  }
}

/** Notes what the runs of each test file depend on, and tells each thing once. */
export class InputWatch {
  /** Set by a plugin that calls `noteModule` for the project files that tests `require`. */
  notesRequiredModules = false;
  /** Set by a plugin that cannot see what a package imports, so that its manifest must tell. */
  missesImports = false;
  /** Tests have loaded native code. */
  hasAddon = false;
  readonly #byTestFile = new Map<string, Seen>();
  /** Inputs that count for every test file that runs in this worker after they were read. */
  readonly #lasting = new Set<Input>();
  /** By folder: what a package has read or loads, which counts for the test files that load it. */
  readonly #byPackage = new Map<string, Set<Input>>();
  /** Goes up with each input that is kept, and each package that a test file loads. */
  #version = 0;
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
    add: (input, lifetime) => this.#add(input, lifetime),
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
    const known = this.#byTestFile.get(testFile);
    if (known && !known.isForgotten) return (this.#seen = known).functions;
    this.#seen = { inputs: new Set(), functions: new Uint8Array(probeCount), version: -1 };
    this.#byTestFile.set(testFile, this.#seen);
    // A package that stays loaded is not seen to load again.
    for (const folder of namesOf('package', known?.inputs ?? [])) this.note(`package:${folder}`);
    return this.#seen.functions;
  }

  end(): Input[] {
    // Every worker loads `node:sqlite`, to see what it opens.
    if (hasNativeReader(['wasi'])) this.#add('unknown:files', 'process');
    if (this.#seen && this.#seen.version < this.#version) {
      this.#seen.version = this.#version;
      for (const input of this.#lasting) this.note(input);
      // A set's loop also visits the packages that are added during it.
      for (const input of this.#seen.inputs) {
        const [kind, folder] = splitInput(input);
        if (kind === 'package') this.#byPackage.get(folder)?.forEach((kept) => this.note(kept));
      }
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
    for (const seen of this.#byTestFile.values()) seen.isForgotten = true;
  }

  note(input: Input): void {
    if (!this.#seen || this.#seen.inputs.has(input)) return;
    this.#seen.inputs.add(input);
    this.#news[this.#news.length] = input;
  }

  noteModule(file: string): void {
    if (isDependencyPath(file)) this.notePackage(file);
    else this.note(`module:${file}`);
  }

  /** Tests load a package's file, or the package of `importer` does. */
  notePackage(file: string, importer?: string): void {
    const folder = folderOfPackage(file);
    const name = packageOf(file) ?? '';
    // Vite bundles packages into `.vite`, beside results that change with each run.
    if (!folder || staysLoaded(name) || name === '.vite') return;
    const input: Input = `package:${folder}`;
    if (importer) {
      const inputs = this.#byPackage.get(folderOfPackage(importer) ?? '');
      if (!inputs || inputs.has(input)) return;
      inputs.add(input);
    } else if (!this.#seen || this.#seen.inputs.has(input)) return;
    else this.note(input);
    this.#version++;
    if (this.#byPackage.has(folder)) return;
    this.#byPackage.set(folder, new Set());
    if (this.missesImports)
      for (const found of this.paused(() => dependenciesOf(folder)))
        this.notePackage(found, folder);
  }

  /** The runner and the DOM read the date all the time, which is no input. */
  noteDateRead(): void {
    if (!this.isRunningTests || this.#seen?.inputs.has('clock:date')) return;
    const { role, packageName = '' } = callers().find((caller) => caller.role !== 'own') ?? {};
    if (role === 'project' || (role === 'dependency' && !staysLoaded(packageName)))
      this.note('clock:date');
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

  #add(input: Input, lifetime: Lifetime): void {
    if (lifetime === 'run') return this.note(input);
    const keeper = lifetime === 'process' ? undefined : folderOfPackage(lifetime.keptBy);
    // A package that no test is known to load may serve the runner, and so every test file.
    const inputs = this.#byPackage.get(keeper ?? '') ?? this.#lasting;
    if (!inputs.has(input)) this.#version++;
    inputs.add(input);
    this.note(input);
  }

  #isLoadingModule({ role, packageName }: Caller, file: string, lifetime: Lifetime): boolean {
    if (role === 'runner') return lifetime !== 'run' || !READS_FOR_TESTS.test(packageName);
    return (
      role === 'require' &&
      this.notesRequiredModules &&
      lifetime === 'run' &&
      !file.endsWith('.json')
    );
  }
}
