// Gives a child process other text for some files, so that runs with different mutants can share a copy.
import fs from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { absolute, entryOf, pathOf, realPathOf } from './disk.ts';
import { opensForWriting } from './file-guard.ts';
import { intercept } from './patch.ts';

const { readFileSync, openSync, closeSync } = fs;

type Loaded = { source?: string | Uint8Array | null };
type LoadHook = (
  url: string,
  context: unknown,
  next: (url: string, context: unknown) => Loaded,
) => Loaded;

/** Each has a synchronous form, one with a callback and one with a promise. Streams use `open`. */
const READERS = ['readFile', 'open', 'copyFile'];
/** A cache that goes by size and time must not take the text for the original, now or later. */
const MEASURERS = ['stat', 'lstat'];

/** `copies` names, for some of the `watched` files, the file to read in its place. */
export function serve(
  watched: string[],
  copies: Record<string, string>,
  onRead: (file: string) => void,
): void {
  if (watched.length === 0) return;
  const files = new Set(watched);
  const names = new Set(watched.map((file) => path.basename(file)));
  let isPaused = false;

  const copyOf = (argument: unknown, name: string): string | undefined => {
    const given = isPaused ? undefined : pathOf(argument);
    if (!given || !names.has(path.basename(given))) return undefined;
    const real = (name === 'lstat' ? entryOf : realPathOf)(absolute(given));
    if (files.has(real) && !MEASURERS.includes(name)) onRead(real);
    return copies[real];
  };
  for (const name of [...READERS, ...MEASURERS]) {
    for (const [holder, method] of [
      [fs, name],
      [fs, `${name}Sync`],
      [fs.promises, name],
    ] as const) {
      intercept(holder, method, (call, [file, ...rest]) => {
        const writes = name === 'open' && opensForWriting(rest[0]);
        return call((!writes && copyOf(file, name)) || file, ...rest);
      });
    }
  }

  /** The served text, if a loader has got the one on disk and has not transformed it. */
  const inPlaceOf = (source: Loaded['source'], file: unknown): string | undefined => {
    const copy = copyOf(file, 'load');
    if (!copy || !source) return undefined;
    isPaused = true;
    const descriptor = openSync(pathOf(file)!, 'r');
    isPaused = false;
    const decoder = new TextDecoder();
    const onDisk = decoder.decode(readFileSync(descriptor));
    closeSync(descriptor);
    return decoder.decode(Buffer.from(source)) === onDisk ? readFileSync(copy, 'utf8') : undefined;
  };
  // Node reads some modules through copies of the functions above that it took at start-up.
  intercept(Module.prototype, '_compile', (compile, [source, file, ...rest]) =>
    compile(inPlaceOf(source as string, file) ?? source, file, ...rest),
  );
  // Since Node 22.15 the ES module loader has hooks, and no longer reads through `fs`.
  (Module as { registerHooks?(hooks: { load: LoadHook }): void }).registerHooks?.({
    load(url, context, next) {
      const loaded = next(url, context);
      const source = inPlaceOf(loaded.source, { href: url });
      return source === undefined ? loaded : { ...loaded, source };
    },
  });
}
