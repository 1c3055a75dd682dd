// Observes `process.env` through a proxy that must be hard to tell from the real object.
import v8 from 'node:v8';
import { MessagePort } from 'node:worker_threads';
import { intercept } from '../patch.ts';

const { get, set, has, ownKeys, getOwnPropertyDescriptor } = Reflect;
const realByProxy = new WeakMap<object, object>();

export interface VariableObserver {
  /** Returns whether the listing counts, in which case it stands for the values as well. */
  onListing(): boolean;
  onRead(name: string, wasListed: boolean): void;
}

export function observeVariables(process: NodeJS.Process, observer: VariableObserver): void {
  // A loop over the variables, or a copy, goes on to ask for the descriptor and value of each.
  let descriptorsToCome = new Set<string | symbol>();
  let valuesToCome = new Set<string | symbol>();
  const report = (name: string | symbol, wasListed = false): void => {
    if (typeof name === 'string') observer.onRead(name, wasListed);
  };
  const proxy: NodeJS.ProcessEnv = new Proxy(process.env, {
    get: (env, name) => (report(name, valuesToCome.delete(name)), get(env, name)),
    has: (env, name) => (report(name), has(env, name)),
    getOwnPropertyDescriptor(env, name) {
      if (!descriptorsToCome.delete(name)) report(name);
      return getOwnPropertyDescriptor(env, name);
    },
    // An object that inherits from the variables gets a property of its own.
    set: (env, name, value, receiver) => set(env, name, value, receiver === proxy ? env : receiver),
    ownKeys(env) {
      const names = ownKeys(env);
      descriptorsToCome = new Set(names);
      valuesToCome = new Set(observer.onListing() ? names : []);
      return names;
    },
  });
  realByProxy.set(proxy, process.env);
  process.env = proxy;
}

/** A copy of some data with the real variables in place of each proxy. */
function withoutProxies(value: unknown, copies = new Map<unknown, unknown>()): unknown {
  if (typeof value !== 'object' || value === null) return value;
  // Spreading is a read like any other.
  if (realByProxy.has(value)) return { ...value };
  if (copies.has(value)) return copies.get(value);
  const inner = (part: unknown): unknown => withoutProxies(part, copies);
  const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
  const copy = { Object: {}, Array: [], Map: new Map(), Set: new Set() }[tag];
  if (!copy || value instanceof MessagePort) return value;
  copies.set(value, copy);
  if (copy instanceof Map)
    for (const [key, part] of value as Map<unknown, unknown>) copy.set(inner(key), inner(part));
  else if (copy instanceof Set) for (const part of value as Set<unknown>) copy.add(inner(part));
  else for (const [key, part] of Object.entries(value)) set(copy, key, inner(part));
  return copy;
}

/** The structured clone algorithm takes the real variables, but refuses any proxy. */
export function keepVariablesCloneable(): void {
  for (const [holder, name] of [
    [globalThis, 'structuredClone'],
    [v8, 'serialize'],
    [MessagePort.prototype, 'postMessage'],
  ] as const) {
    intercept(holder, name, (clone, args) => {
      try {
        return clone(...args);
      } catch (error) {
        if (!/could not be cloned/.test((error as Error)?.message)) throw error;
        return clone(withoutProxies(args[0]), ...args.slice(1));
      }
    });
  }
}
