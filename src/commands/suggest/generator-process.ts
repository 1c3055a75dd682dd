import { FlipmutError } from '../../model/errors.ts';
import { askCommand } from '../../execute/user-command.ts';

/** What shells answer for a command that is missing, or cannot be run. */
const UNUSABLE = [126, 127, 9009];

export interface GeneratorSettings {
  command: string;
  tries: number;
  timeoutSeconds: number;
}

/** What the generator prints for a request. A `FlipmutError` means that no other try would help. */
export async function ask(
  { command, timeoutSeconds }: GeneratorSettings,
  request: object,
  cwd: string,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const { output, errors, exitCode, problem } = await askCommand(
    { command, timeoutSeconds, cwd, signal },
    request,
  );
  if (UNUSABLE.includes(exitCode!)) {
    throw new FlipmutError(
      `The generator "${command}" could not be run: ${errors}. Check --generator; what the search found is kept.`,
    );
  }
  if (problem) throw new Error(`The generator ${problem}${errors && `: ${errors}`}`);
  return output;
}
