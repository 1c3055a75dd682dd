// Named as `runtime` in the project's config, so jest-runner calls it to make each Runtime.
import type { Runtime, RuntimeArguments } from './internals.ts';

let create: (args: RuntimeArguments) => Runtime;

export function onCreateRuntime(handler: typeof create): void {
  create = handler;
}

export default function RuntimeHook(...args: RuntimeArguments): Runtime {
  return create(args);
}
