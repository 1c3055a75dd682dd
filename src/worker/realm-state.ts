import { AsyncLocalStorage } from 'node:async_hooks';
import { Channel } from 'node:diagnostics_channel';
import { EventEmitter } from 'node:events';
import { isBuiltin } from 'node:module';
import { performance, PerformanceObserver } from 'node:perf_hooks';
import { isProxy } from 'node:util/types';
import { rememberDom } from './dom-state.ts';
import { intercept, originals, type AnyFunction } from './patch.ts';
import {
  areSame,
  changesIn,
  isObject,
  itemsOf,
  keysOf,
  newAmong,
  propertiesOf,
  putBack,
  Saved,
  valueOf,
  type Table,
} from './saved.ts';

const { ownKeys, getOwnPropertyDescriptor, getPrototypeOf, defineProperty } = Reflect;
const { cwd, chdir, umask, getBuiltinModule } = process;
const { moduleLoadList } = process as unknown as { moduleLoadList: string[] };

/** From a module to `globalAgent`, and on to its `options`. */
const DEPTH = 2;

export type Realm = typeof globalThis;

/** What a dependency changed as it loaded. */
export interface KeptChanges {
  /** What it put there. */
  values: unknown[];
  /** Undoes the changes, for when the dependency is to load again. */
  forget(): void;
}

const builtIns: object[] = [];
let modulesSeen = 0;

/** The exports of Node's own modules, as far as anything has loaded them. */
export function loadedBuiltIns(): object[] {
  for (; modulesSeen < moduleLoadList.length; modulesSeen++) {
    const id = moduleLoadList[modulesSeen]?.replace('NativeModule ', 'node:') ?? '';
    // Under Jest the tests have a copy of `process`, and the real one is Jest's.
    if (isBuiltin(id) && id !== 'node:process') builtIns.push(getBuiltinModule(id) ?? {});
  }
  return builtIns;
}

/** Node and the runners keep their own books under symbols and names with an underscore. */
const publicKeysOf = (object: object): string[] =>
  keysOf(object).filter((key): key is string => typeof key === 'string' && key[0] !== '_');

const listenersOf = (emitter: EventEmitter): Table<string | symbol, Function[]> => ({
  keys: () => emitter.eventNames(),
  get: (event) => emitter.rawListeners(event),
  set(event, listeners = []) {
    emitter.removeAllListeners(event);
    for (const listener of listeners) emitter.on(event, listener as AnyFunction);
  },
  same: areSame,
});

/** What Node shows only through a pair such as `getDefaultResultOrder` and its `set…`. */
function defaultsOf(module: object): Table[] {
  const unpatched = (method: AnyFunction): AnyFunction =>
    originals.has(method) ? unpatched(originals.get(method) as AnyFunction) : method;
  return publicKeysOf(module).flatMap((key) => {
    const setter = key.startsWith('getDefault') && Reflect.get(module, `s${key.slice(1)}`);
    if (!setter) return [];
    const [get, set] = [unpatched(Reflect.get(module, key)), unpatched(setter)];
    // A stream's high-water mark has one default for bytes and one for objects.
    return (get.length === 0 ? [[]] : [[false], [true]]).map((args) =>
      valueOf(
        () => get(...args),
        (value) => set(...args, value),
      ),
    );
  });
}

function workingDirectory(): string {
  try {
    return cwd();
  } catch {
    return ''; // A test has removed the folder.
  }
}

let newest: RealmState | undefined;

// No property shows who has subscribed to the timeline or to a channel.
intercept<PerformanceObserver>(PerformanceObserver.prototype, 'observe', function (observe, args) {
  newest?.undoAtReset(() => this.disconnect());
  return observe(...args);
});
intercept<Channel>(Channel.prototype, 'subscribe', function (subscribe, args) {
  newest?.undoAtReset(() => {
    for (const listener of Reflect.get(this, '_subscribers')?.slice() ?? [])
      this.unsubscribe(listener);
  });
  return subscribe(...args);
});
// Before Node 24, each storage that was ever used slows every promise. Jest makes one on each load.
intercept<AsyncLocalStorage<unknown> & { enabled: boolean }>(
  AsyncLocalStorage.prototype,
  '_enable',
  function (enable) {
    if (!this.enabled) newest?.undoAtReset(() => this.getStore() ?? this.disable());
    return enable();
  },
  { optional: true },
);

/** Undoes what a project's code does to globals, Node's own modules, the process and the page. */
export class RealmState {
  readonly #saved: Saved[] = [];
  readonly #seen = new WeakSet<object>([moduleLoadList]);
  readonly #resetDom: () => void;
  readonly #kept = new Set<KeptChanges>();
  readonly #undos: (() => void)[] = [];
  #builtInsSeen = 0;
  #dependenciesLoading = 0;

  /** `others` is further state to put back, such as the runner's own. */
  constructor(realm: Realm, others: Table[] = []) {
    // oxlint-disable-next-line no-this-alias
    newest = this;
    this.#resetDom = rememberDom(realm, (undo) => this.undoAtReset(undo));
    // Putting back anything else relies on these prototypes, so they come first.
    for (const { prototype } of [Array, Object, Function]) this.#watchPrototypes(prototype);
    this.#seen.add(realm);
    this.#watch(realm.process, DEPTH);
    this.#watchMembers(realm, DEPTH);
    this.#save(
      propertiesOf(realm),
      propertiesOf(realm.process.env),
      valueOf(workingDirectory, chdir),
      valueOf<number>(() => umask(), umask),
      ...others,
    );
    this.watchBuiltIns();
  }

  get isLoadingDependency(): boolean {
    return this.#dependenciesLoading > 0;
  }

  /** Saves the modules of Node's that were just loaded, before their importer can change them. */
  watchBuiltIns(): void {
    for (const module of loadedBuiltIns().slice(this.#builtInsSeen)) {
      this.#builtInsSeen++;
      this.#save(...defaultsOf(module));
      this.#watch(module, DEPTH);
    }
  }

  /** What a dependency does as it loads is kept, so that is never undone. */
  undoAtReset(undo: () => void): void {
    if (!this.isLoadingDependency) this.#undos.push(undo);
  }

  /**
   * Marks the start of a dependency's load, and returns the function that ends it. What it changes
   * is kept until it is loaded again. A load within another counts as part of that, unless `apart`.
   * Without `isKept`, the next reset undoes its changes, which spares two searches for them.
   */
  beginDependency({ apart = false, forGood = false, isKept = true } = {}): () =>
    KeptChanges | undefined {
    const isWatched = isKept && (apart || !this.isLoadingDependency);
    const before = isWatched ? changesIn(this.#saved) : undefined;
    this.#dependenciesLoading++;
    return () => {
      this.#dependenciesLoading--;
      if (!before) return undefined;
      this.watchBuiltIns();
      const changes = newAmong(changesIn(this.#saved), before);
      const replaced = changes.map((it) => ({ ...it, value: it.saved.entries.get(it.key) }));
      for (const { saved, key, value } of changes) saved.keep(key, value);
      const kept: KeptChanges = {
        values: changes.map(({ value }) => value),
        forget: () => {
          if (!this.#kept.delete(kept)) return;
          for (const change of replaced) change.saved.keep(change.key, change.value);
          replaced.forEach(putBack);
        },
      };
      if (!forGood && changes.length > 0) this.#kept.add(kept);
      return kept;
    };
  }

  /** Undoes what all dependencies changed, since they are about to be loaded anew. */
  forgetDependencies(): void {
    for (const { forget } of [...this.#kept].toReversed()) forget();
  }

  reset(): void {
    const changes = changesIn(this.#saved);
    // A plain loop, since a mutant may have broken the iterator of arrays.
    for (let index = 0, change; (change = changes[index]); index++) putBack(change);
    for (const undo of this.#undos.splice(0)) undo();
    performance.clearMarks();
    performance.clearMeasures();
    performance.clearResourceTimings();
    this.#resetDom();
  }

  #save(...tables: Table[]): void {
    for (const table of tables) this.#saved.push(new Saved(table));
  }

  #watch(object: unknown, depth: number): void {
    if (!isObject(object) || this.#seen.has(object) || isProxy(object)) return;
    this.#seen.add(object);
    if (Array.isArray(object)) return this.#save(itemsOf(object));
    const { prototype } = object as { prototype?: unknown };
    if (typeof object === 'function') {
      const isClass =
        isObject(prototype) &&
        (ownKeys(prototype).length > 1 || 'prototype' in Object(getPrototypeOf(object)));
      if (isClass) this.#watchPrototypes(prototype);
      else if (keysOf(object).every((key) => key === 'prototype')) return;
    }
    this.#watchPrototypes(getPrototypeOf(object));
    if (depth > 0) this.#watchMembers(object, depth);
    if (!Object.isFrozen(object)) this.#save(propertiesOf(object, () => publicKeysOf(object)));
    if (object instanceof EventEmitter) this.#save(listenersOf(object));
  }

  #watchPrototypes(first: object | null): void {
    for (let each = first; each && !this.#seen.has(each); each = getPrototypeOf(each)) {
      this.#seen.add(each);
      this.#save(propertiesOf(each));
    }
  }

  #watchMembers(holder: object, depth: number): void {
    // The setters of other objects act, as that of `location.href` does.
    const hasSettings = depth === DEPTH || typeof holder === 'function';
    for (const key of publicKeysOf(holder)) {
      const descriptor = getOwnPropertyDescriptor(holder, key) ?? {};
      const { value, get, set, configurable, enumerable } = descriptor;
      if (!get) this.#watch(value, depth - 1);
      // Reading `crypto.fips` prints a warning.
      else if (!hasSettings || key === 'fips') continue;
      else if (configurable) {
        if (enumerable || depth === DEPTH) this.#watchOnUse(holder, key, descriptor, depth - 1);
      } else if (set || key === 'document') {
        const read = (): unknown[] => [get.call(holder)];
        this.#save(valueOf(read, ([old]) => set?.call(holder, old), areSame));
        this.#watch(read()[0], depth - 1);
      }
    }
  }

  /** Reading such a property may load a module, and no descriptor shows what its setter was given. */
  #watchOnUse(holder: object, key: string, descriptor: PropertyDescriptor, depth: number): void {
    const { get, set } = descriptor;
    // An earlier realm of this process has wrapped the accessors of Node's modules already.
    if (get && originals.has(get)) return;
    let watchedBy: RealmState | undefined;
    // A lazy getter of Node's may assign to its own property, which is no test's doing.
    let isReading = false;
    const read = (): unknown => {
      isReading = true;
      let value: unknown;
      try {
        value = get?.call(holder);
      } finally {
        isReading = false;
      }
      if (newest && newest !== watchedBy) (watchedBy = newest).#watch(value, depth);
      return value;
    };
    originals.set(read, get);
    const write = (value: unknown): void => {
      if (newest && !isReading) {
        const old = read();
        newest.#undos.unshift(() => set?.call(holder, old));
      }
      set?.call(holder, value);
    };
    defineProperty(holder, key, { ...descriptor, get: read, set: set && write });
  }
}
