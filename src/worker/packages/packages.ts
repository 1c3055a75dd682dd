import { createRequire } from 'node:module';
import { packageOf, staysLoaded } from '../../model/packages.ts';
import type { RunRequest } from '../../model/run.ts';
import { realNow } from '../clock.ts';
import { loadedBuiltIns, type KeptChanges, type Realm, type RealmState } from '../realm-state.ts';
import { changesIn, newAmong, putBack, type Change } from '../saved.ts';
import { nextScript } from './hidden-values.ts';
import { changedScopes, membersOf, Snapshot, type Part } from './snapshot.ts';

/** From a module's exports to a class, its prototype and a method. */
const FOREIGN_DEPTH = 3;

/** Where packages are loaded. */
export interface World {
  realm: Realm;
  state: RealmState;
  /** The CommonJS modules that are loaded, by path. */
  modules(): Iterable<[file: string, module: { exports: unknown } | undefined]>;
}

interface Package {
  /** All that the package can reach. Absent if it was not saved, and so is evaluated again. */
  parts?: Set<Part>;
  /** The parts by which another package depends on it: its exports, and what it changed as it loaded. */
  anchors: Set<Part>;
  /** Nothing that the package can reach is out of sight. */
  isComplete: boolean;
  hasExports: boolean;
  kept: KeptChanges[];
  /** By imported file: what loading it did to packages that were loaded before. */
  effects: Map<string, Change[]>;
  savingMilliseconds: number;
}

const hasExports = (exports: unknown): boolean =>
  typeof exports === 'function' ||
  Object.entries(Object.getOwnPropertyDescriptors(Object(exports))).some(
    ([name, { value }]) => !['default', 'module.exports'].includes(name) || hasExports(value),
  );

const hasAny = (parts: Set<Part> | undefined, some: Iterable<Part>): boolean =>
  [...some].some((part) => parts?.has(part));

/**
 * Gives each reload the packages as a new process would. A package is saved when it is imported, and
 * put back before a reload. A package that cannot be put back, as after an assignment to a variable of a
 * closure, is evaluated again.
 */
export class Packages {
  #world!: World;
  #snapshot: Snapshot | undefined;
  /** What was compiled before the realm's first package is the code of Node, the runner or the DOM. */
  #firstScript: number | undefined;
  readonly #imported = new Map<string, Package>();
  readonly #filesInThisLoad = new Set<string>();
  readonly #evaluatedFiles = new Set<string>();
  /** The exports of packages that stay loaded, by file, until the snapshot knows them as foreign. */
  readonly #staying = new Map<string, unknown>();
  /** Native code cannot be loaded twice. */
  readonly #native = new Set<string>();
  /** The parts of all packages, until one comes or goes. */
  #parts: Part[] | undefined;
  #request: RunRequest | undefined;
  #loadedFor: string | undefined;
  /**
   * Saving a package costs more than evaluating it, and is lost if it must be evaluated anyway. So
   * after such a loss, packages are saved again only once evaluating them has cost as much. Each
   * package that could not be put back doubles that wait.
   */
  #loss = { milliseconds: 0, left: 0, factor: 1 };
  #isSaving = true;

  /** For a new realm, in which nothing is loaded yet. */
  attach(world: World): void {
    this.#world = world;
    this.#snapshot = this.#firstScript = undefined;
    this.#evaluatedFiles.clear();
    this.forgetAll();
  }

  /** Forgets every package, since all are about to be evaluated again. */
  forgetAll(): void {
    this.#drop(this.names);
    this.#loss.left = this.#loss.milliseconds;
    this.#beginLoad();
  }

  get names(): string[] {
    return [...this.#imported.keys()];
  }

  begin(request: RunRequest): void {
    this.#request = request;
  }

  /** The packages of this run in which no state outlasts a reload. */
  end(): string[] {
    const names = new Set([...this.#filesInThisLoad].map((file) => packageOf(file) ?? ''));
    return [...names].filter((name) => this.#imported.get(name)?.isComplete);
  }

  /** Must come before any package's file is evaluated, even one that is not watched. */
  beforeEvaluating(): void {
    this.#firstScript ??= nextScript();
  }

  /** Marks the start of evaluating a package's file for the tests, and returns the function that ends it. */
  beginEvaluating(file: string): (exports: unknown) => void {
    this.beforeEvaluating();
    const name = packageOf(file) ?? '';
    const earlier = this.#imported.get(name);
    // The tests themselves have it evaluated again, as `jest.resetModules` does.
    if (earlier?.effects.has(file)) delete earlier.parts;
    const isSaved = this.#shouldSave(file);
    if (isSaved) this.#openSnapshot();
    const parts = isSaved ? this.#allParts() : [];
    const saved = parts.flatMap((part) => part.saved);
    const asked = realNow();
    const before = changesIn(saved);
    const started = realNow();
    // Only a first load can bring in other packages that outlast this one, with their globals.
    const isKept = isSaved || staysLoaded(name) || !this.#evaluatedFiles.has(file);
    this.#evaluatedFiles.add(file);
    const endDependency = this.#world.state.beginDependency({ isKept });
    return (exports) => {
      const kept = endDependency();
      if (!isSaved) this.#loss.left -= realNow() - started;
      const effects = newAmong(changesIn(saved), before);
      const known = this.#add(file, exports, kept, effects);
      if (known?.parts) known.savingMilliseconds += 2 * (started - asked);
      if (!known || effects.length === 0) return;
      const changed = new Set(effects.map((effect) => effect.saved));
      for (const part of parts.filter((each) => each.saved.some((it) => changed.has(it)))) {
        known.parts?.add(part);
        known.anchors.add(part);
      }
      // What the project's code had put in the same place would be repeated along with an effect.
      if (before.some((old) => effects.some((it) => it.saved === old.saved && it.key === old.key)))
        delete known.parts;
    };
  }

  /** The tests import a file that is evaluated already. Its effects on other packages are repeated. */
  imported(file: string, exports: unknown): void {
    if (this.#filesInThisLoad.has(file)) return;
    this.#filesInThisLoad.add(file);
    const effects = this.#imported.get(packageOf(file) ?? '')?.effects.get(file);
    if (!effects) this.#add(file, exports, undefined, []);
    for (const { saved, key, value } of effects ?? []) saved.table.set(key, value);
  }

  /**
   * Before a reload. If any package is to be evaluated again, this undoes what those did to globals
   * and returns the imported ones that stay. What only other packages import does not stay.
   */
  renew(mustReload = new Set<string | undefined>()): Set<string> | undefined {
    const parts = this.#allParts();
    const changes = new Map<Part, Change[]>();
    const stuck = new Set(changedScopes(parts));
    for (const part of parts) {
      if (part.fixed.length > 0 && changesIn(part.fixed).length > 0) stuck.add(part);
      const own = changesIn(part.saved);
      if (own.length > 0) changes.set(part, own);
    }
    const changed = [...stuck, ...changes.keys()];
    // An effect is repeated for the import that first had it, which another test file may not make.
    const isOtherFile = this.#loadedFor !== this.#request?.file.path;
    const isDue = (name: string, known: Package): boolean =>
      !known.parts ||
      mustReload.has(name) ||
      hasAny(known.parts, known.isComplete ? stuck : changed) ||
      (isOtherFile && [...known.effects.values()].some(({ length }) => length > 0)) ||
      ![...changes].every(([part, own]) => !known.parts?.has(part) || own.every(putBack));
    const due = new Map([...this.#imported].filter(([name, known]) => isDue(name, known)));
    for (const dropped of due.values()) {
      const ties = [...dropped.anchors, ...changed.filter((part) => dropped.parts?.has(part))];
      // A package without exports is there for what it does to others, and must do that again.
      for (const [name, other] of this.#imported)
        if (!other.hasExports || hasAny(other.parts, ties)) due.set(name, other);
    }
    if (this.#drop([...due.keys()])) this.#loss.left *= this.#loss.factor *= 2;
    this.#beginLoad();
    return due.size > 0 ? new Set([...this.names, ...this.#native]) : undefined;
  }

  #beginLoad(): void {
    const { tier, mutant, file } = this.#request ?? {};
    this.#filesInThisLoad.clear();
    this.#loadedFor = file?.path;
    // No reload follows a fresh run with a mutant.
    this.#isSaving = this.#loss.left <= 0 && !(tier === 'fresh' && mutant);
  }

  /** Returns whether any of them was saved. */
  #drop(names: string[]): boolean {
    let lost = 0;
    for (const [name, known] of [...this.#imported].toReversed()) {
      if (!names.includes(name)) continue;
      this.#imported.delete(name);
      if (known.savingMilliseconds > 0) this.#parts = undefined;
      lost += known.savingMilliseconds;
      for (const { forget } of known.kept.toReversed()) forget();
    }
    if (lost > 0) Object.assign(this.#loss, { milliseconds: lost, left: lost });
    return lost > 0;
  }

  #shouldSave(file: string): boolean {
    const name = packageOf(file) ?? '';
    const known = this.#imported.get(name);
    return !staysLoaded(name) && (known ? known.parts !== undefined : this.#isSaving);
  }

  #allParts(): Part[] {
    return (this.#parts ??= [
      ...new Set([...this.#imported.values()].flatMap(({ parts = [] }) => [...parts])),
    ]);
  }

  #add(
    file: string,
    exports: unknown,
    kept: KeptChanges | undefined,
    effects: Change[],
  ): Package | undefined {
    const name = packageOf(file);
    this.#filesInThisLoad.add(file);
    if (name && staysLoaded(name)) this.#staying.set(file, exports);
    if (!name || staysLoaded(name) || this.#native.has(name)) return undefined;
    const known: Package = this.#imported.get(name) ?? {
      parts: this.#shouldSave(file) ? new Set() : undefined,
      anchors: new Set(),
      isComplete: true,
      hasExports: false,
      kept: [],
      effects: new Map(),
      savingMilliseconds: 0,
    };
    const own = [exports];
    for (const [path, module] of this.#world.modules()) {
      if (path.endsWith('.node')) this.#native.add(packageOf(path) ?? '');
      const owner = known.parts && packageOf(path);
      if (owner === name) own.push(module?.exports);
      else if (owner && staysLoaded(owner)) this.#staying.set(path, module?.exports);
    }
    if (this.#native.has(name)) return void this.#imported.delete(name);
    this.#imported.set(name, known);
    known.hasExports ||= hasExports(exports);
    known.effects.set(file, effects);
    if (kept) known.kept.push(kept);
    if (!known.parts) return known;

    this.#parts = undefined;
    const started = realNow();
    const snapshot = this.#openSnapshot();
    for (const foreign of [...loadedBuiltIns(), ...this.#staying.values()])
      snapshot.markForeign(foreign, FOREIGN_DEPTH);
    this.#staying.clear();
    const left = [...(kept?.values ?? []), ...effects.map(({ value }) => value)];
    known.isComplete = snapshot.reach([...own, ...left], known.parts) && known.isComplete;
    const exported = [exports, ...membersOf(Object(exports)).slice(1)];
    for (const part of snapshot.partsOf(exported)) known.anchors.add(part);
    known.savingMilliseconds += realNow() - started;
    // The runner has loaded the package for itself, so its scopes were not read. The tests get a copy.
    if (snapshot.isRunnersCode(exported)) delete known.parts;
    return known;
  }

  /** Must first be called before a package loads, which may add globals of its own. */
  #openSnapshot(): Snapshot {
    if (this.#snapshot) return this.#snapshot;
    const snapshot = (this.#snapshot = new Snapshot((this.#firstScript ??= nextScript())));
    const { realm } = this.#world;
    const { document, navigator, location } = realm as Record<string, unknown>;
    // Node's own list of modules leads to the exports of every package.
    const { cache } = createRequire(import.meta.url);
    for (const object of [cache, document, navigator, location, process.stdout, process.stderr])
      snapshot.markForeign(object, 0);
    for (const object of [realm, globalThis, realm.process, process])
      snapshot.markForeign(object, FOREIGN_DEPTH);
    return snapshot;
  }
}
