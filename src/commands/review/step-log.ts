import { plural } from '../../model/spelling.ts';
import {
  isFailure,
  STEPS,
  verdictOf,
  type ReviewFinding,
  type ReviewStep,
  type StepName,
} from './model.ts';

/** The steps of a review as they are taken. */
export class StepLog {
  readonly findings: ReviewFinding[] = [];
  readonly #steps = new Map<StepName, ReviewStep>();
  readonly #takesAll: boolean;

  constructor(takesAll: boolean) {
    this.#takesAll = takesAll;
  }

  /** A step has failed, and no later one is wanted. */
  get isDecided(): boolean {
    return !this.#takesAll && this.findings.some(isFailure);
  }

  get verdict(): ReturnType<typeof verdictOf> {
    return verdictOf(this.findings);
  }

  /** `summary` replaces the count of findings. */
  take(name: StepName, findings: ReviewFinding[], summary?: string): void {
    const failures = findings.filter(isFailure).length;
    const questions = findings.filter(({ question, suppressed }) => question && !suppressed).length;
    const notes = findings.length - failures - questions;
    const counted = [
      failures > 0 ? plural(failures, 'finding') : 'none found',
      ...(questions > 0 ? [plural(questions, 'question')] : []),
      ...(notes > 0 ? [plural(notes, 'note')] : []),
    ];
    for (const finding of findings) this.findings.push(finding);
    this.#steps.set(name, {
      name,
      status: failures > 0 ? 'failed' : 'passed',
      summary: summary ?? counted.join(', '),
    });
  }

  has(name: StepName): boolean {
    return this.#steps.has(name);
  }

  leaveOut(name: StepName, why: string): void {
    if (!this.#steps.has(name)) this.#steps.set(name, { name, status: 'not run', summary: why });
  }

  close(): ReviewStep[] {
    for (const name of STEPS) this.leaveOut(name, 'an earlier step failed');
    return STEPS.map((name) => this.#steps.get(name)!);
  }
}
