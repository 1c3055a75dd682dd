import childProcess from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import os from 'node:os';
import path from 'node:path';

const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty } = Reflect;
const { is } = Object;
const { cwd, chdir } = process;

const SHARED_OBJECTS = `Object Function Array String Number Boolean Symbol BigInt Date RegExp Error
  Promise Map Set WeakMap Math JSON Reflect Intl URL console performance navigator document
  EventTarget Node Element HTMLElement HTMLCanvasElement Storage`.split(/\s+/);

export type Realm = typeof globalThis;

/** One kind of state, as a table that can be read whole and written by key. */
interface Facet<Value = unknown> {
  keys(): PropertyKey[];
  get(key: PropertyKey): Value | undefined;
  /** Undefined removes the entry. */
  set(key: PropertyKey, value: Value | undefined): void;
  same(a: Value, b: Value): boolean;
}

function propertiesOf(object: object, skipsInternals = false): Facet<PropertyDescriptor> {
  return {
    keys: () =>
      skipsInternals
        ? ownKeys(object).filter((key) => typeof key === 'string' && key[0] !== '_')
        : ownKeys(object),
    get: (key) => getOwnPropertyDescriptor(object, key),
    set: (key, value) => (value ? defineProperty(object, key, value) : deleteProperty(object, key)),
    same: (a, b) => is(a.value, b.value) && a.get === b.get && a.set === b.set,
  };
}

function listenersOf(emitter: NodeJS.EventEmitter): Facet<(() => void)[]> {
  return {
    keys: () => emitter.eventNames(),
    get: (event) => emitter.rawListeners(event as string) as (() => void)[],
    set(event, listeners = []) {
      emitter.removeAllListeners(event as string);
      for (const listener of listeners) emitter.on(event as string, listener);
    },
    same: (a, b) => a.length === b.length && a.every((listener, index) => listener === b[index]),
  };
}

const workingDirectory: Facet<string> = {
  keys: () => ['cwd'],
  get() {
    try {
      return cwd();
    } catch {
      return ''; // A test removed it.
    }
  },
  set: (_key, directory) => chdir(directory!),
  same: is,
};

function facetsOf(realm: Realm): Facet[] {
  const objects = SHARED_OBJECTS.flatMap((name) => {
    const object = (realm as unknown as Record<string, { prototype?: object } | undefined>)[name];
    return object ? [object, ...(object.prototype ? [object.prototype] : [])] : [];
  });
  const { env, argv, stdout, stderr } = realm.process;
  const modules = [fs, fs.promises, os, path, childProcess, http, https];
  return [
    propertiesOf(realm.process, true),
    ...[...objects, realm, env, argv, ...modules].map((object) => propertiesOf(object)),
    ...[stdout, stderr].map((stream) => propertiesOf(stream, true)),
    listenersOf(realm.process),
    workingDirectory,
  ] as Facet[];
}

/** What a dependency changed as it loaded. */
export interface KeptChanges {
  /** What it put there. */
  values: unknown[];
  /** Lets the next `restore` undo it, for when the dependency is to load again. */
  forget(): void;
}

export type Snapshot = Map<PropertyKey, unknown>[];

/** Undoes what a project's code does to globals, built-ins, the environment and the process. */
export class RealmState {
  readonly #facets: Facet[];
  readonly #pristine: Snapshot;
  #baseline: Snapshot;
  readonly #undoAssignments = new Map<PropertyKey, () => void>();

  constructor(realm: Realm, others: object[] = []) {
    this.#facets = [
      ...facetsOf(realm),
      ...(others.map((object) => propertiesOf(object)) as Facet[]),
    ];
    this.#watchAccessors(realm);
    this.#pristine = this.snapshot();
    this.#baseline = this.snapshot();
  }

  snapshot(): Snapshot {
    return this.#facets.map((facet) => new Map(facet.keys().map((key) => [key, facet.get(key)])));
  }

  /** Keeps all that changed since `before`: a dependency did it, and will not do it again. */
  keepChangesSince(before: Snapshot, forGood: boolean): KeptChanges {
    const put = (table: Snapshot[number], key: PropertyKey, value: unknown): unknown =>
      value === undefined ? table.delete(key) : table.set(key, value);
    const values: unknown[] = [];
    const replaced: Parameters<typeof put>[] = [];
    this.#forEachChange(before, (index, key) => {
      const value = this.#facets[index]!.get(key);
      const table = this.#baseline[index]!;
      values.push(value);
      replaced.push([table, key, table.get(key)]);
      put(table, key, value);
      if (forGood) put(this.#pristine[index]!, key, value);
    });
    return { values, forget: () => replaced.forEach((entry) => put(...entry)) };
  }

  /** For when the dependencies are about to be loaded anew. */
  forgetKeptChanges(): void {
    this.#baseline = this.#pristine.map((table) => new Map(table));
  }

  restore(): void {
    this.#forEachChange(this.#baseline, (index, key) =>
      this.#facets[index]!.set(key, this.#baseline[index]!.get(key)),
    );
    for (const undo of this.#undoAssignments.values()) undo();
    this.#undoAssignments.clear();
  }

  // Plain loops, because the built-ins that this restores may be broken while it runs.
  #forEachChange(snapshot: Snapshot, visit: (facet: number, key: PropertyKey) => void): void {
    for (let index = 0; index < this.#facets.length; index++) {
      const facet = this.#facets[index]!;
      const table = snapshot[index]!;
      const keys = facet.keys();
      let missing = table.size;
      for (let position = 0; position < keys.length; position++) {
        const key = keys[position]!;
        const then = table.get(key);
        if (then !== undefined) missing--;
        if (then === undefined || !facet.same(then, facet.get(key))) visit(index, key);
      }
      if (missing > 0) for (const key of table.keys()) if (!keys.includes(key)) visit(index, key);
    }
  }

  /** A DOM environment keeps `window.innerWidth = 1` behind a setter, where no snapshot sees it. */
  #watchAccessors(realm: Realm): void {
    for (const key of ownKeys(realm)) {
      const descriptor = getOwnPropertyDescriptor(realm, key);
      const { get, set } = descriptor ?? {};
      if (!get || !set || !descriptor?.configurable) continue;
      const undoAssignments = this.#undoAssignments;
      defineProperty(realm, key, {
        ...descriptor,
        set(this: unknown, value: unknown) {
          if (!undoAssignments.has(key)) {
            const original: unknown = get.call(realm);
            undoAssignments.set(key, () => set.call(realm, original));
          }
          set.call(this, value);
        },
      });
    }
  }
}
