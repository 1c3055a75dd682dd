import { ExitCode, FlipmutError } from '../model/errors.ts';
import type { FlakyTest } from '../model/result.ts';

export interface FailingTest {
  file: string;
  /** Absent when the file fails as a whole. */
  name?: string;
  error: string;
  /** Where in the test file the error was thrown, if it was thrown there. */
  line?: number;
}

/** Tests fail, or are flaky, without any mutant. */
export class BadBaseline extends FlipmutError {
  readonly failures: FailingTest[];
  readonly flakyTests: FlakyTest[];

  constructor(message: string, failures: FailingTest[], flakyTests: FlakyTest[]) {
    super(message, ExitCode.badBaseline);
    this.failures = failures;
    this.flakyTests = flakyTests;
  }
}
