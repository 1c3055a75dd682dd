// In a loop the writers could silence their own reviewer, so only the owner's exceptions count.
import path from 'node:path';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { Module } from '../../../analysis/modules/module.ts';
import { pathMatcher } from '../held-out.ts';
import type { ReviewFinding } from '../model.ts';
import { STATE_FILE } from './state.ts';

const DISABLES = /^[\s*]*(?:flipmut|stryker)\s+disable\b/i;
const MARKS_FILE = 'flipmut-equivalents.json';

export const howToAllow = (file: string, pattern: string): string =>
  `The loop's owner can allow it with "${file}:${pattern}" in "allowedSuppressions" of ${STATE_FILE}.`;

export class Allowances {
  readonly #entries: { isMatch(file: string): boolean; pattern?: string }[];

  /** Each entry is a file or glob, relative to `folder`, with or without `:pattern`. */
  constructor(folder: string, entries: string[]) {
    this.#entries = entries.map((entry) => {
      const [, files = entry, pattern] = /^(.+):([a-z-]+)$/.exec(entry) ?? [];
      return { isMatch: pathMatcher(folder, files), pattern };
    });
  }

  allows(root: string, { file, pattern }: Pick<ReviewFinding, 'file' | 'pattern'>): boolean {
    return this.#entries.some(
      (entry) => entry.isMatch(path.join(root, file)) && (entry.pattern ?? pattern) === pattern,
    );
  }

  /** Takes back a suppression that is not allowed. */
  applyTo(root: string, finding: ReviewFinding): ReviewFinding {
    const { suppressed, ...open } = finding;
    if (!suppressed || this.allows(root, finding)) return finding;
    const note = `Its review-ignore comment does not count in a loop. ${howToAllow(finding.file, finding.pattern)}`;
    return { ...open, suggestion: `${finding.suggestion ?? ''} ${note}`.trim() };
  }
}

const common = { pattern: 'disabled-mutants', severity: 'HIGH' } as const;

export const disableComments = (sources: Module[]): ReviewFinding[] =>
  sources.flatMap(({ file, comments }) =>
    comments
      .filter(({ value }) => DISABLES.test(value))
      .map(({ value, loc }) => ({
        ...common,
        step: 'cheating',
        audience: 'code',
        file,
        line: loc!.start.line,
        code: `//${value}`,
        reason: 'This comment keeps mutants from being run, so the score says nothing of its code.',
        suggestion: `Remove it. ${howToAllow(file, common.pattern)}`,
      })),
  );

/** A mark spares whoever writes the tests from killing a mutant. */
export const markedMutants = (sources: InstrumentedFile[]): ReviewFinding[] =>
  sources.flatMap(({ file, mutants }) =>
    mutants
      .filter(({ isMarked }) => isMarked)
      .map(({ id, location, replacement }) => ({
        ...common,
        step: 'quality',
        audience: 'tests',
        file,
        line: location.start.line,
        code: replacement,
        reason: `${MARKS_FILE} keeps the mutant ${id} from being run.`,
        suggestion: `Remove the mark. ${howToAllow(file, common.pattern)}`,
      })),
  );
