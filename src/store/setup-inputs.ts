// What the runner's config, its plugins and the global set-up read in the main process. It counts
// for every test file. flipmut's own work goes on in between, so the async context tells them apart.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Input } from '../model/inputs.ts';
import { observeProcess, type Activity } from '../worker/inputs/observer.ts';
import { hasNativeReader } from '../worker/inputs/unobservable.ts';
import { isConfigBundle, skipWrites } from '../worker/skip-writes.ts';

const context = new AsyncLocalStorage<Activity>();
/** Never cleared: when watch mode opens the runner again, its packages remember what they read. */
const inputs = new Set<Input>();
const guardedRoots = new Set<string>();
let isObserving = false;
let listener: (() => void) | undefined;

export const onSetupInput = (next: () => void): void => void (listener = next);

/** Keeps a config and its plugins from writing to the user's tree. The tests then run in a copy. */
export function guardSetup(root: string): void {
  if (guardedRoots.has(root)) return;
  guardedRoots.add(root);
  skipWrites(root, (file) => context.getStore() === 'compiling' && !!inputs.add(`written:${file}`));
}

export function observeSetup<T>(activity: Activity, work: () => T): T {
  if (!isObserving) {
    observeProcess({
      activity: () => context.getStore(),
      has: (input) => inputs.has(input),
      // The bundle's sources are read too.
      isLoadingModule: (_caller, file) => isConfigBundle(file),
      add: noteSetupInput,
    });
  }
  isObserving = true;
  return context.run(activity, work);
}

export function noteSetupInput(input: Input): void {
  inputs.add(input);
  listener?.();
  if (input.startsWith('file:')) inputs.add(`cached:${input.slice('file:'.length)}`);
}

export const setupInputs = (): Input[] =>
  hasNativeReader() ? [...inputs, 'unknown:files'] : [...inputs];
