export const ExitCode = {
  passed: 0,
  gateFailed: 1,
  badSetup: 2,
  badBaseline: 3,
  internalError: 4,
} as const;

/** A problem that the user can fix. Its message names the cause and the way out. */
export class FlipmutError extends Error {
  override name = 'FlipmutError';
  readonly exitCode: number;

  constructor(message: string, exitCode: number = ExitCode.badSetup) {
    super(message);
    this.exitCode = exitCode;
  }
}

export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' ? message : String(error);
}

/** The runner is too old for warm workers. Nothing is wrong with the project. */
export class OldRunner extends FlipmutError {}
