import os from 'node:os';
import { ExitCode, FlipmutError } from '../model/errors.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** After a signal, a clean-up that hangs is cut short. */
const GRACE_MILLISECONDS = 1800;
const DISK_PROBLEMS: Record<string, string> = {
  ENOSPC: 'The disk is full',
  EDQUOT: 'The disk quota is used up',
  EROFS: 'The disk is read-only',
  EACCES: 'Permission was denied',
};

function printError(error: unknown): number {
  const { code = '', message, stack } = (error ?? {}) as NodeJS.ErrnoException;
  if (error instanceof FlipmutError) {
    console.error(`flipmut: ${message}`);
    return error.exitCode;
  }
  if (code in DISK_PROBLEMS) {
    console.error(`flipmut: ${DISK_PROBLEMS[code]} (${message}). Fix that and run again.`);
    return ExitCode.badSetup;
  }
  console.error(
    `flipmut: internal error. Please report it with this output.\n${stack ?? String(error)}`,
  );
  return ExitCode.internalError;
}

/** Runs a command, and turns its errors and any signal into a message and an exit code. */
export async function guarded(command: (signal: AbortSignal) => Promise<number>): Promise<number> {
  const controller = new AbortController();
  let signalCode: number | undefined;
  const interrupt = (signal: NodeJS.Signals): void => {
    signalCode ??= 128 + os.constants.signals[signal];
    controller.abort();
    setTimeout(() => process.exit(signalCode), GRACE_MILLISECONDS).unref();
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  // `flipmut | head` closes the output early, but the reports must still be written.
  process.stdout.on('error', () => {});
  const code = await command(controller.signal).catch(
    (error: unknown) => signalCode ?? printError(error),
  );
  for (const signal of SIGNALS) process.off(signal, interrupt);
  return signalCode ?? code;
}

/** Ends the process once its output is out, whatever a runner's plugins have left open. */
export async function exitWith(code: number): Promise<never> {
  await Promise.all(
    [process.stdout, process.stderr].map(
      (stream) => new Promise((resolve) => stream.write('', resolve)),
    ),
  );
  process.exit(code);
}
