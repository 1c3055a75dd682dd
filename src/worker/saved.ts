// State that can be saved, compared with how it was, and put back.
import { isMap, isSet, isWeakMap } from 'node:util/types';
import { originals } from './patch.ts';

const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty } = Reflect;
const { is } = Object;

/** One kind of state, as a table that is read and written by key. Undefined is a missing entry. */
// oxlint-disable-next-line no-explicit-any
export interface Table<Key = any, Value = any> {
  keys(): Key[];
  get(key: Key): Value | undefined;
  /** Returns false if the entry cannot be written. */
  set(key: Key, value: Value | undefined): unknown;
  same(a: Value, b: Value): boolean;
}

export const isObject = (value: unknown): value is object =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

export function areSame(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  for (let index = 0; index < a.length; index++) if (!is(a[index], b[index])) return false;
  return a.length === b.length;
}

const ONLY_KEY = [0];

/** A table of one entry. */
export const valueOf = <Value>(
  get: () => Value,
  set: (value: Value) => unknown,
  same: (a: Value, b: Value) => boolean = is,
): Table => ({ keys: () => ONLY_KEY, get, set: (_key, value) => set(value), same });

/** Every function has these, and V8 works out each anew when it is asked. */
const isComputed = (key: PropertyKey): boolean =>
  key === 'length' || key === 'name' || key === 'arguments' || key === 'caller';

export const keysOf = (object: object): PropertyKey[] =>
  typeof object === 'function'
    ? ownKeys(object).filter((key) => !isComputed(key))
    : ownKeys(object);

export const propertiesOf = (
  object: object,
  keys = (): PropertyKey[] => keysOf(object),
): Table<PropertyKey, PropertyDescriptor> => ({
  keys,
  get: (key) => getOwnPropertyDescriptor(object, key),
  set: (key, value) => (value ? defineProperty(object, key, value) : deleteProperty(object, key)),
  same: (a, b) =>
    is(a.value, b.value) && a.get === b.get && a.set === b.set && a.writable === b.writable,
});

/** What an array, a map or a set holds, in order. A subclass's own methods do not run. */
export function itemsOf(collection: unknown[] | Map<unknown, unknown> | Set<unknown>): Table {
  const { prototype } = isMap(collection) ? Map : isSet(collection) ? Set : Array;
  const get = (): unknown[] => {
    const items: unknown[] = [];
    if (Array.isArray(collection))
      for (let index = 0; index < collection.length; index++) items[index] = collection[index];
    else
      Reflect.apply(prototype.forEach, collection, [(v: unknown, k: unknown) => items.push(k, v)]);
    return items;
  };
  const set = (items: unknown[]): unknown => {
    if (Array.isArray(collection))
      return Reflect.set(collection, 'length', items.length) && Object.assign(collection, items);
    const { clear, add, set: put = add } = prototype as Map<unknown, unknown> & Set<unknown>;
    clear.call(collection);
    for (let index = 0; index < items.length; index += 2)
      Reflect.apply(put, collection, [items[index], items[index + 1]]);
    return true;
  };
  return valueOf(get, set, areSame);
}

/** `keys` must come from the inspector, since nothing else can list a weak collection. */
export function weakEntriesOf(collection: object, keys: () => object[]): Table<object, unknown[]> {
  const methods = (isWeakMap(collection) ? WeakMap : WeakSet).prototype;
  const {
    has,
    get,
    add,
    set = add,
    delete: remove,
  } = methods as WeakMap<object, unknown> & WeakSet<object>;
  return {
    keys,
    get: (key) => (has.call(collection, key) ? [get?.call(collection, key)] : undefined),
    set: (key, value) => void Reflect.apply(value ? set : remove, collection, [key, value?.[0]]),
    same: areSame,
  };
}

export interface Change {
  saved: Saved;
  key: unknown;
  value: unknown;
}

/** A table with its entries as they once were. */
export class Saved {
  readonly table: Table;
  readonly entries = new Map<unknown, unknown>();

  constructor(table: Table) {
    this.table = table;
    for (const key of table.keys()) this.keep(key, table.get(key));
  }

  /** Makes a value the one to go back to. */
  keep(key: unknown, value: unknown): void {
    if (value === undefined) this.entries.delete(key);
    else this.entries.set(key, value);
  }

  // Plain loops, because the built-ins that this compares may be broken while it runs.
  addChangesTo(changes: Change[]): void {
    const { table, entries } = this;
    const keys = table.keys();
    let missing = entries.size;
    for (let index = 0; index < keys.length; index++) {
      const key: unknown = keys[index];
      const then = entries.get(key);
      const value: unknown = table.get(key);
      if (then !== undefined) missing--;
      if (isSame(table, then, value)) continue;
      if (isOwnPatch(then, value)) this.keep(key, value);
      else changes[changes.length] = { saved: this, key, value };
    }
    if (missing === 0) return;
    const present = new Set(keys);
    for (const key of entries.keys())
      if (!present.has(key)) changes[changes.length] = { saved: this, key, value: undefined };
  }
}

const isSame = (table: Table, a: unknown, b: unknown): boolean =>
  a === undefined || b === undefined ? a === b : table.same(a, b);

/** Whether all that has happened to a method is that flipmut has intercepted it. */
function isOwnPatch(then: unknown, now: unknown): boolean {
  const saved: unknown = (then as PropertyDescriptor | undefined)?.value;
  let method = originals.get((now as PropertyDescriptor | undefined)?.value);
  while (method && method !== saved) method = originals.get(method);
  return method !== undefined;
}

export function changesIn(all: Saved[]): Change[] {
  const changes: Change[] = [];
  for (let index = 0; index < all.length; index++) all[index]?.addChangesTo(changes);
  return changes;
}

/** The changes that are not among earlier ones. */
export const newAmong = (changes: Change[], earlier: Change[]): Change[] =>
  changes.filter(
    ({ saved, key, value }) =>
      !earlier.some(
        (old) => old.saved === saved && old.key === key && isSame(saved.table, old.value, value),
      ),
  );

/** Returns whether the entry is as it was saved again. */
export function putBack({ saved, key }: Change): boolean {
  try {
    return saved.table.set(key, saved.entries.get(key)) !== false;
  } catch {
    return false; // A test has frozen the object, or a setter refuses its old value.
  }
}
