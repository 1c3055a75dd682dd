import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { absolute, pathOf, realPathOf } from './disk.ts';
import { intercept } from './patch.ts';
import type { Access, Change, WritePolicy } from './write-policy.ts';
import { accessOf, CALLS_BY_DESCRIPTOR, CALLS_BY_PATH } from './writing-calls.ts';

const { fstatSync } = fs;
const { nextTick } = process;

type Style = 'sync' | 'callback' | 'promise';
/** Runs before a call, and returns the error to fail it with, or what to do once it has ended. */
type Before = (args: unknown[], self: unknown) => Error | ((result?: unknown) => void) | undefined;

function watch(holder: object, method: string, style: Style, before: Before): void {
  const around: Parameters<typeof intercept>[2] = function (call, args) {
    const callback = args.at(-1);
    if (style === 'callback' && typeof callback !== 'function') return call(...args);
    const after = before(args, this);
    if (!after) return call(...args);
    if (style === 'promise') {
      if (typeof after !== 'function') return Promise.reject(after);
      return (call(...args) as Promise<unknown>).then(
        (result) => (after(result), result),
        (error: unknown) => (after(), Promise.reject(error)),
      );
    }
    if (style === 'callback') {
      const done = callback as (...results: unknown[]) => void;
      if (typeof after !== 'function') return nextTick(done, after);
      return call(
        ...args.slice(0, -1),
        (...results: unknown[]) => (after(results[1]), done(...results)),
      );
    }
    if (typeof after !== 'function') throw after;
    let result: unknown;
    try {
      return (result = call(...args));
    } finally {
      after(result);
    }
  };
  // Which calls there are depends on the platform and on Node's version.
  intercept(holder, method, around, { optional: true });
}

function watchAll(name: string, before: Before): void {
  watch(fs, `${name}Sync`, 'sync', before);
  watch(fs, name, 'callback', before);
  watch(fs.promises, name, 'promise', before);
}

function statsOfDescriptor(descriptor: number): fs.Stats | undefined {
  try {
    return fstatSync(descriptor);
  } catch {
    return undefined;
  }
}

/** Makes `node:fs` ask the policy, if there is one yet, before it changes anything. */
export function installFileGuard(currentPolicy: () => WritePolicy | undefined): void {
  const opened = new Map<unknown, { file: string; access: Access | undefined }>();
  let watchesHandles = false;

  const ask = (
    name: string,
    changes: Iterable<Change>,
    file: unknown,
    descriptor?: number,
  ): ReturnType<Before> => {
    const policy = currentPolicy();
    const admitted = policy ? policy.admit(changes) : [];
    if (admitted?.length === 0) return undefined;
    const statsOf = descriptor === undefined ? undefined : () => statsOfDescriptor(descriptor);
    if (admitted) return () => policy!.changed(admitted, statsOf);
    const path = pathOf(file);
    const message = `EACCES: permission denied by flipmut's file guard, ${name} '${path}'`;
    return Object.assign(new Error(message), { code: 'EACCES', errno: -13, syscall: name, path });
  };
  const askByDescriptor = (name: string, given: unknown): ReturnType<Before> => {
    const descriptor = typeof given === 'number' ? given : (given as { fd?: number } | null)?.fd;
    const { file, access } = opened.get(descriptor) ?? {};
    if (!file) return undefined;
    return ask(name, [[realPathOf(file), access ?? 'write']], file, descriptor);
  };

  for (const [name, changesOf] of Object.entries(CALLS_BY_PATH))
    watchAll(name, (args) => ask(name, changesOf(args), args[0]));
  for (const name of Object.keys(CALLS_BY_DESCRIPTOR))
    watchAll(name, ([descriptor]) => askByDescriptor(name, descriptor));

  const closing = (descriptor: number): ReturnType<Before> => {
    // Another program may have written through it.
    const after = opened.get(descriptor)?.access && askByDescriptor('close', descriptor);
    if (typeof after === 'function') after();
    return void opened.delete(descriptor);
  };
  watch(fs, 'closeSync', 'sync', ([descriptor]) => closing(descriptor as number));
  watch(fs, 'close', 'sync', ([descriptor]) => closing(descriptor as number));
  watchAll('open', ([given, flags]) => (result) => {
    const handle =
      typeof result === 'object'
        ? (result as fs.promises.FileHandle & NodeJS.EventEmitter)
        : undefined;
    const descriptor = handle?.fd ?? result;
    if (typeof descriptor !== 'number') return;
    opened.set(descriptor, { file: absolute(pathOf(given)!), access: accessOf(flags) });
    handle?.once('close', () => closing(descriptor));
    if (!handle || watchesHandles) return;
    // Node does not export the class.
    watchesHandles = true;
    for (const [name, method] of Object.entries(CALLS_BY_DESCRIPTOR))
      watch(Object.getPrototypeOf(handle), method, 'promise', (_args, self) =>
        askByDescriptor(name, self),
      );
  });

  for (const name of ['mkdtemp', 'mkdtempDisposable']) {
    watchAll(name, () => (made) => {
      const folder = pathOf((made as { path?: unknown } | undefined)?.path ?? made);
      if (folder) currentPolicy()?.claim(realPathOf(absolute(folder)));
    });
  }
  syncBuiltinESMExports();
}
