// The config's `onConsoleLog` and `onUnhandledError`, which run in the main process and can fail a run.
import v8 from 'node:v8';
import { messageOf } from '../../src/model/errors.ts';
import type { TestError } from '../../src/model/run.ts';
import type { Vitest } from './host-types.ts';

/** What a worker has to keep for the hooks. */
export interface Wanted {
  logs: boolean;
  errors: boolean;
}

export type HookCall =
  | { hook: 'log'; content: string; type: 'stdout' | 'stderr'; entity: object }
  | { hook: 'error'; error: unknown; type: string };

/** Unlike JSON, this keeps an error's cycles and big integers. */
export const encoded = (call: HookCall): string => v8.serialize(call).toString('base64');

export const wantedBy = ({ config }: Vitest): Wanted => ({
  logs: Boolean(config.onConsoleLog) && !config.silent,
  errors: Boolean(config.onUnhandledError) && !config.dangerouslyIgnoreUnhandledErrors,
});

/** Returns the errors that would fail the run. */
function perform({ config, state }: Vitest, call: HookCall): unknown[] {
  if (call.hook === 'log') {
    config.onConsoleLog!(call.content, call.type, call.entity as never);
    return [];
  }
  const before = state.errorsSet.size;
  state.catchError(call.error, call.type);
  const kept = [...state.errorsSet].slice(before);
  for (const error of kept) state.errorsSet.delete(error);
  return kept;
}

export function failuresFrom(vitest: Vitest, calls: string[]): TestError[] {
  const { exit, exitCode } = process;
  process.exitCode = undefined;
  process.exit = (code) => {
    throw new Error(`A hook in the Vitest config called process.exit(${code ?? ''})`);
  };
  let errors: unknown[];
  try {
    errors = calls.flatMap((call) => perform(vitest, v8.deserialize(Buffer.from(call, 'base64'))));
    if (process.exitCode) errors.push('A hook in the Vitest config set the exit code');
  } catch (error) {
    errors = [error];
  }
  Object.assign(process, { exit, exitCode });
  return errors.map((error) => {
    const { name, message = messageOf(error), stack } = Object(error) as Partial<TestError>;
    return { name, message: String(message), stack };
  });
}
