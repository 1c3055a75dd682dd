import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import type { Input, InputKind } from '../model/inputs.ts';
import { isDependencyPath } from '../model/paths.ts';
import { pathOf } from './disk.ts';
import { intercept } from './patch.ts';

const { resolve } = path;
const RealError = Error;
const { captureStackTrace } = Error;

const OWN_CODE = new URL('../..', import.meta.url).href;
const PLUMBING = /\/worker\/(?:input-watch|patch)\.js$|[\\/]graceful-fs[\\/]/;
/** These read sources to load them, or to show them in an error. */
const LOADER =
  /node_modules[\\/](?:jest-(?!snapshot)|@jest[\\/](?!snapshot)|unrs-resolver|source-map-support)/;
const RUNNER =
  /node_modules[\\/](?:@?jest|@?vitest|vite|expect|std-env|tinyrainbow|chalk|supports-color)/;

const READERS: Record<string, InputKind> = {
  readFile: 'file',
  open: 'file',
  exists: 'file',
  access: 'file',
  stat: 'file',
  lstat: 'file',
  copyFile: 'file',
  readdir: 'folder',
  opendir: 'folder',
  cp: 'tree',
};

/** The files of the two nearest callers. */
function callers(): string[] {
  const { prepareStackTrace, stackTraceLimit } = RealError;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  RealError.prepareStackTrace = (_error, sites) => sites;
  RealError.stackTraceLimit = 10;
  captureStackTrace(holder);
  const sites = holder.stack!;
  RealError.prepareStackTrace = prepareStackTrace;
  RealError.stackTraceLimit = stackTraceLimit;
  const files: string[] = [];
  for (let index = 0; index < sites.length && files.length < 2; index++) {
    const file = sites[index]!.getFileName();
    if (file && !PLUMBING.test(file)) files[files.length] = file;
  }
  return files;
}

const isTool = (file: string): boolean =>
  file.startsWith('node:') || file.startsWith(OWN_CODE) || RUNNER.test(file);

interface Seen {
  inputs: Set<Input>;
  /** By probe. */
  functions: Uint8Array;
}

/** Notes what the runs of each test file depend on, and tells each thing once. */
export class InputWatch {
  readonly #byTestFile = new Map<string, Seen>();
  #seen: Seen | undefined;
  #news: Input[] = [];
  #pauses = 0;

  constructor() {
    for (const [name, kind] of Object.entries(READERS)) {
      for (const [holder, method] of [
        [fs, name],
        [fs, `${name}Sync`],
        [fs.promises, name],
      ] as const) {
        intercept(
          holder,
          method,
          (read, args) => {
            const isDeep = (args[1] as { recursive?: boolean } | undefined)?.recursive;
            this.#noteRead(isDeep ? 'tree' : kind, pathOf(args[0]));
            // Node builds some of these on others, which would then seem to be called by Node.
            return this.paused(() => read(...args));
          },
          { optional: method === 'exists' },
        );
      }
    }
    syncBuiltinESMExports();
  }

  /** Returns the marks of the functions that the test file is already known to enter. */
  begin(testFile: string, probeCount: number): Uint8Array {
    this.#seen = this.#byTestFile.get(testFile) ?? {
      inputs: new Set(),
      functions: new Uint8Array(probeCount),
    };
    this.#byTestFile.set(testFile, this.#seen);
    return this.#seen.functions;
  }

  end(): Input[] {
    const news = this.#news;
    this.#news = [];
    this.#seen = undefined;
    return news;
  }

  forget(): void {
    this.#byTestFile.clear();
  }

  note(input: Input): void {
    if (!this.#seen || this.#seen.inputs.has(input)) return;
    this.#seen.inputs.add(input);
    this.#news[this.#news.length] = input;
  }

  noteModule(file: string): void {
    if (!isDependencyPath(file)) this.note(`module:${file}`);
  }

  /** A transformer reads configs and whole projects, which say nothing about one test file. */
  paused<T>(work: () => T): T {
    this.#pauses++;
    try {
      return work();
    } finally {
      this.#pauses--;
    }
  }

  watchEnvironment(process: NodeJS.Process): void {
    const noteName = (name: string | symbol): void => {
      if (typeof name !== 'string' || !this.#isNews(`env:${name}`)) return;
      if (!callers().every(isTool)) this.note(`env:${name}`);
    };
    process.env = new Proxy(process.env, {
      get: (env, name) => (noteName(name), env[name as string]),
      has: (env, name) => (noteName(name), name in env),
      set: (env, name, value) => Reflect.set(env, name, value),
      ownKeys: (env) => {
        const isProjects = (file: string): boolean => !isTool(file) && !isDependencyPath(file);
        if (this.#isNews('env:*') && isProjects(callers()[0] ?? 'node:')) this.note('env:*');
        return Reflect.ownKeys(env);
      },
    });
  }

  #isNews(input: Input): boolean {
    return this.#seen !== undefined && this.#pauses === 0 && !this.#seen.inputs.has(input);
  }

  #noteRead(kind: InputKind, given: string | undefined): void {
    if (!this.#seen || given === undefined || isDependencyPath(given)) return;
    const input: Input = `${kind}:${resolve(given)}`;
    if (!this.#isNews(input)) return;
    const [caller = ''] = callers();
    const isLoadingCode = caller.startsWith('node:internal/modules') && !given.endsWith('.json');
    if (!isLoadingCode && !LOADER.test(caller) && !caller.startsWith(OWN_CODE)) this.note(input);
  }
}
