import { FlipmutError, messageOf } from '../model/errors.ts';
import { REPORTER_HOOKS, type Reporter } from '../model/reporter.ts';

type Hook = (argument: unknown) => unknown;

/**
 * Wraps a reporter of the user's. Its first error silences it and is raised when the run has ended,
 * so that a fault in it costs neither verdicts nor the other reports.
 */
export function withErrorsDeferred(reporter: Reporter): Reporter {
  let failure: FlipmutError | undefined;
  const pending = new Set<Promise<void>>();
  const call = async (name: keyof Reporter, argument: unknown): Promise<void> => {
    if (failure && name !== 'close') return;
    try {
      await (reporter[name] as Hook | undefined)?.call(reporter, argument);
    } catch (error) {
      failure ??= new FlipmutError(`A custom reporter failed in ${name}: ${messageOf(error)}`);
    }
  };
  const start = (name: keyof Reporter, argument: unknown): void => {
    const done = call(name, argument).finally(() => pending.delete(done));
    pending.add(done);
  };
  return {
    ...Object.fromEntries(
      REPORTER_HOOKS.map((name) => [name, (argument: unknown) => start(name, argument)]),
    ),
    async onEnd(result) {
      await Promise.all(pending);
      await call('onEnd', result);
      if (failure) throw failure;
    },
  };
}
