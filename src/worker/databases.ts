// Native code writes past the file guard, but JavaScript tells it which file to open.
import fs from 'node:fs';
import { createRequire, isBuiltin, syncBuiltinESMExports } from 'node:module';
import { isDependencyPath } from '../model/paths.ts';
import { absolute, pathOf, realPathOf, statOf } from './disk.ts';
import { intercept, type AnyFunction } from './patch.ts';

const { fstatSync, readdirSync } = fs;

/** As in `new Database(file)`, `databaseOpen(file)` and `db_open(context, file)`. */
const OPENS = /open|^database(?:sync)?$/i;
const COMPANIONS = ['', '-journal', '-wal', '-shm', '.wal'];

function fileNamedBy(argument: unknown): string | undefined {
  const name = pathOf(argument);
  if (!name || /:memory:|mode=memory|^(?!file:)\w\w+:\/\/|\0/.test(name)) return undefined;
  const file = realPathOf(absolute(name.replace(/^file:(?:\/\/)?([^?]*).*/, '$1')));
  return isDependencyPath(file) ? undefined : file;
}

/** Windows cannot list a process's open files, so there every one counts as open. */
function isAnyOpen(files: string[]): boolean {
  if (process.platform === 'win32') return files.length > 0;
  const wanted = files.flatMap((file) => statOf(file) ?? []);
  return readdirSync('/dev/fd').some((descriptor) => {
    try {
      const { ino, dev } = fstatSync(Number(descriptor));
      return wanted.some((stats) => stats.ino === ino && stats.dev === dev);
    } catch {
      return false; // The descriptor was the listing's own.
    }
  });
}

/** Sees native code open a database file, and closes what a run leaves open. */
export class Databases {
  readonly #onOpen: (files: string[]) => boolean;
  #files: string[] = [];
  #handles: unknown[] = [];

  /** `onOpen` comes before the call. It may throw, and says whether `end` is to close the files. */
  constructor(onOpen: (files: string[]) => boolean) {
    this.#onOpen = onOpen;
    intercept(process, 'dlopen', (open, args) => {
      const result = open(...args);
      this.#watch((args[0] as { exports: object }).exports);
      return result;
    });
    if (!isBuiltin('node:sqlite')) return;
    // The module warns that it is experimental, in a process that may never use it.
    const { emitWarning } = process;
    process.emitWarning = () => {};
    this.#watch(createRequire(import.meta.url)('node:sqlite') as object);
    process.emitWarning = emitWarning;
    syncBuiltinESMExports();
  }

  /** Whether the run left a database open that could, or could not, be closed. */
  end(): 'closed' | 'open' | undefined {
    const [files, handles] = [this.#files, this.#handles];
    this.#files = [];
    this.#handles = [];
    if (files.length === 0 || !isAnyOpen(files)) return undefined;
    for (const handle of handles) {
      try {
        (handle as { close?(): unknown } | undefined)?.close?.();
      } catch {
        // The handle is closed already, or busy, which the next look tells.
      }
    }
    return isAnyOpen(files) ? 'open' : 'closed';
  }

  #watch(exports: object): void {
    for (const name of Object.getOwnPropertyNames(Object(exports))) {
      const open: unknown = OPENS.test(name) && Reflect.get(exports, name);
      if (typeof open !== 'function') continue;
      const watched: AnyFunction = new Proxy(open as AnyFunction, {
        apply: (target, self, args) => this.#open(args, () => Reflect.apply(target, self, args)),
        construct: (target, args, subclass) =>
          this.#open(args, () =>
            Reflect.construct(target, args, subclass === watched ? target : subclass),
          ),
      });
      Reflect.set(exports, name, watched);
    }
  }

  #open<Handle>(args: unknown[], open: () => Handle): Handle {
    // Bytes are data, as in a cipher's `open`.
    const named = args
      .slice(0, 2)
      .find((given) => !ArrayBuffer.isView(given) && pathOf(given) !== undefined);
    const file = fileNamedBy(named);
    const files = file ? COMPANIONS.map((suffix) => file + suffix) : [];
    if (!this.#onOpen(files)) return open();
    this.#files.push(...files);
    const handle = open();
    this.#handles.push(handle);
    return handle;
  }
}
