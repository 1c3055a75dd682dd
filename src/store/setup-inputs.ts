// What the runner's config, its plugins and the global set-up read in the main process. It counts
// for every test file. flipmut's own work goes on in between, so the async context tells them apart.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Input } from '../model/inputs.ts';
import { observeProcess, type Activity } from '../worker/inputs/observer.ts';
import { hasNativeReader } from '../worker/inputs/unobservable.ts';

const context = new AsyncLocalStorage<Activity>();
/** Never cleared: when watch mode opens the runner again, its packages remember what they read. */
const inputs = new Set<Input>();
let isObserving = false;

export function observeSetup<T>(activity: Activity, work: () => T): T {
  if (!isObserving) {
    observeProcess({
      activity: () => context.getStore(),
      has: (input) => inputs.has(input),
      // Vite's bundle of a config has a new name each time. Its sources are read too.
      isLoadingModule: (_caller, file) => file.includes('.timestamp-'),
      add: noteSetupInput,
    });
  }
  isObserving = true;
  return context.run(activity, work);
}

export function noteSetupInput(input: Input): void {
  inputs.add(input);
  if (input.startsWith('file:')) inputs.add(`cached:${input.slice('file:'.length)}`);
}

export const setupInputs = (): Input[] =>
  hasNativeReader() ? [...inputs, 'unknown:files'] : [...inputs];
