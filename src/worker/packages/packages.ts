import { createRequire, isBuiltin } from 'node:module';
import { packageOf, staysLoaded } from '../../model/packages.ts';
import type { RunRequest } from '../../model/run.ts';
import { realNow } from '../clock.ts';
import type { KeptChanges, Realm } from '../realm-state.ts';
import { contentsOf, isObject, PackageSnapshot } from './snapshot.ts';

const require = createRequire(import.meta.url);
/** From a module's exports to a class, its prototype and a method. */
const FOREIGN_DEPTH = 3;
/** The most of a worker's time that goes to comparing between mutants. */
const COMPARING_SHARE = 0.03;

/** The CommonJS modules that are loaded, by path. */
export type LoadedModules = () => Iterable<
  [file: string, module: { exports: unknown } | undefined]
>;

interface Imported {
  snapshot?: PackageSnapshot;
  hasExports: boolean;
  /** What it did to globals as it loaded. */
  changes: KeptChanges[];
}

const hasExports = (exports: unknown): boolean =>
  typeof exports === 'function' ||
  Object.entries(Object.getOwnPropertyDescriptors(Object(exports))).some(
    ([name, { value }]) => !/^(?:default|module\.exports)$/.test(name) || hasExports(value),
  );

/**
 * Finds the packages in which the unmutated tests leave state, by comparing each with how it was
 * when the project's code first imported it. A reload evaluates those again, and keeps the others.
 */
export class Packages {
  #realm: Realm = globalThis;
  #loaded: LoadedModules = () => [];
  /** What belongs to the language, to Node or to a package that stays loaded. */
  #foreign = new WeakSet<object>();
  readonly #imported = new Map<string, Imported>();
  readonly #stateful = new Set<string>();
  /** Native code cannot be loaded twice. */
  readonly #native = new Set<string>();
  readonly #inThisRun = new Set<string>();
  #isRecording = false;
  #knowsGlobals = false;
  #nextComparison = 0;
  #request: RunRequest | undefined;

  /** For a new realm, in which nothing is loaded yet. */
  attach(realm: Realm, loaded: LoadedModules): void {
    this.#realm = realm;
    this.#loaded = loaded;
    this.#foreign = new WeakSet();
    this.#knowsGlobals = false;
    this.forgetAll();
  }

  /** For when every package is about to be evaluated again. */
  forgetAll(): void {
    this.#imported.clear();
    this.#stateful.clear();
    if (this.#request) this.begin(this.#request);
  }

  get isRecording(): boolean {
    return this.#isRecording;
  }

  begin(request: RunRequest): void {
    this.#request = request;
    this.#isRecording = request.record !== undefined;
    this.#inThisRun.clear();
    for (const name of request.statefulPackages ?? []) this.#stateful.add(name);
  }

  /** Call it before a package loads, which may add globals of its own. */
  beforeImport(): void {
    if (!this.#isRecording || this.#knowsGlobals) return;
    this.#knowsGlobals = true;
    const { process: own, document, navigator, location } = this.#realm as Record<string, unknown>;
    // Node's own list of modules leads to the exports of every package.
    this.#markForeign(require.cache, 0);
    for (const object of [document, navigator, location, process.stdout, process.stderr])
      this.#markForeign(object, 0);
    for (const object of new Set([this.#realm, globalThis, own, process]))
      this.#markForeign(object, FOREIGN_DEPTH);
  }

  /** The project's code has imported a file, and got these exports. */
  imported(file: string, exports: unknown, changes: KeptChanges | undefined): void {
    const name = packageOf(file);
    if (!name) return;
    if (staysLoaded(name))
      return void (this.#isRecording && this.#markForeign(exports, FOREIGN_DEPTH));
    const known = this.#imported.get(name) ?? { hasExports: false, changes: [] };
    this.#imported.set(name, known);
    this.#inThisRun.add(name);
    known.hasExports ||= hasExports(exports);
    if (changes) known.changes.push(changes);
    if (!this.#isRecording || this.#stateful.has(name)) return;
    if (isObject(exports) && known.snapshot?.has(exports)) return;
    known.snapshot ??= new PackageSnapshot((object) => this.#foreign.has(object));
    const modules = this.#sortModules(name);
    known.snapshot.add([exports, ...(changes?.values ?? []), ...modules]);
  }

  /** The packages with state among those that a recorded run imported. */
  end(): string[] {
    this.#compare();
    return [...this.#inThisRun].filter((name) => this.#stateful.has(name));
  }

  /**
   * Before a reload. If any package is to be evaluated again, this undoes what those did to globals
   * and returns the imported ones that stay. What only other packages import does not stay.
   */
  renew(): Set<string> | undefined {
    // A mutant may leave state where the unmutated tests leave none.
    if (!this.#isRecording && realNow() > this.#nextComparison) this.#compare();
    // One that was loaded with a mutant on has not been watched.
    const isDue = ([name, { snapshot }]: [string, Imported]): boolean =>
      this.#stateful.has(name) || (this.#isRecording && !snapshot);
    const imported = [...this.#imported];
    if (!imported.some(isDue)) return undefined;
    for (const [file] of this.#loaded())
      if (file.endsWith('.node')) this.#native.add(packageOf(file) ?? '');
    // One without exports is there for what it does to others, and must do that again.
    const due = imported.filter((entry) => isDue(entry) || !entry[1].hasExports);
    for (const [name, { changes }] of due.toReversed()) {
      if (this.#native.has(name)) continue;
      this.#imported.delete(name);
      for (const { forget } of changes.toReversed()) forget();
    }
    return new Set([...this.#imported.keys(), ...this.#native]);
  }

  isStateful(name: string): boolean {
    return this.#stateful.has(name);
  }

  #compare(): void {
    const started = realNow();
    const watched = [...this.#imported].filter(([name]) => !this.#stateful.has(name));
    const changed = watched.flatMap(([, { snapshot }]) => snapshot?.changed() ?? []);
    // One that was imported after the change has it in its snapshot, and is no less affected.
    for (const [name, { snapshot }] of watched)
      if (changed.some((object) => snapshot?.has(object))) this.#stateful.add(name);
    this.#nextComparison = started + (realNow() - started) / COMPARING_SHARE;
  }

  /** Marks the modules that are foreign to every snapshot, and returns the exports of a package's own. */
  #sortModules(name: string): unknown[] {
    for (const entry of (process as unknown as { moduleLoadList: string[] }).moduleLoadList) {
      const id = `node:${entry.replace('NativeModule ', '')}`;
      if (isBuiltin(id)) this.#markForeign(require(id), FOREIGN_DEPTH);
    }
    const own: unknown[] = [];
    for (const [file, module] of this.#loaded()) {
      const owner = packageOf(file);
      if (owner === name) own.push(module?.exports);
      else if (owner && staysLoaded(owner)) this.#markForeign(module?.exports, FOREIGN_DEPTH);
    }
    return own;
  }

  #markForeign(root: unknown, depth: number): void {
    let level = [root];
    for (let left = depth; left >= 0; left--) {
      const news = [...new Set(level)].filter(
        (value): value is object => isObject(value) && !this.#foreign.has(value),
      );
      for (const object of news) this.#foreign.add(object);
      level = left > 0 ? news.flatMap(contentsOf) : [];
    }
  }
}
