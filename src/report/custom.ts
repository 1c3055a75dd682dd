import { FlipmutError, messageOf } from '../model/errors.ts';
import { REPORTER_HOOKS, type Reporter } from '../model/reporter.ts';

type Hook = (argument: unknown) => unknown;

/**
 * Wraps a reporter of the user's. Its first error silences it and is raised when the run has ended,
 * so that a fault in it costs neither verdicts nor the other reports.
 */
export function withErrorsDeferred(reporter: Reporter): Reporter {
  let failure: FlipmutError | undefined;
  const pending: Promise<void>[] = [];
  const call = async (name: keyof Reporter, argument: unknown): Promise<void> => {
    if (failure && name !== 'close') return;
    try {
      await (reporter[name] as Hook | undefined)?.call(reporter, argument);
    } catch (error) {
      failure ??= new FlipmutError(`A custom reporter failed in ${name}: ${messageOf(error)}`);
    }
  };
  const started = (name: keyof Reporter) => (argument: unknown) =>
    pending.push(call(name, argument));
  return {
    ...Object.fromEntries(REPORTER_HOOKS.map((name) => [name, started(name)])),
    async onEnd(result) {
      await Promise.all(pending);
      await call('onEnd', result);
      if (failure) throw failure;
    },
  };
}
