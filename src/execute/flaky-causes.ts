import { lineOf, Module, sourceOf } from '../analysis/modules/module.ts';
import { testCasesIn } from '../analysis/tests/test-cases.ts';
import type { FlakyTest } from '../model/result.ts';

const CAUSES: [cause: string, remedy: string, pattern: RegExp][] = [
  [
    'unseeded randomness',
    'Seed or mock the source of randomness.',
    /\bMath\.random\b|\brandom(?:UUID|Bytes|Int)\(|\bgetRandomValues\(/,
  ],
  [
    'the clock',
    'Fix the time with fake timers.',
    /\bDate\.now\b|\bnew Date\(\)|\bperformance\.now\b|\bhrtime\b/,
  ],
  [
    'real timers',
    'Use fake timers, or wait for the event instead of a delay.',
    /\bset(?:Timeout|Interval)\(/,
  ],
  [
    'shared state',
    'Reset the shared state before each test.',
    /\b(?:globalThis|global|process\.env)\.\w+\s*(?:[-+?|]*=(?!=)|\+\+)|\b(?:write|append)File(?:Sync)?\(/,
  ],
];

export interface CodeExcerpt {
  file: string;
  firstLine: number;
  lines: string[];
}

/** The lines of one test, found by its title, or else the whole file. */
export function excerptOfTest(file: string, source: string, fullName = ''): CodeExcerpt {
  try {
    const tests = testCasesIn(new Module(file, source));
    const { call } = tests.find(({ namePattern }) => namePattern.test(fullName)) ?? {};
    if (call) return { file, firstLine: lineOf(call), lines: sourceOf(call).split('\n') };
  } catch {
    // The file is in a language that only the project's transform reads.
  }
  return { file, firstLine: 1, lines: source.split('\n') };
}

/** The usual causes of flakiness in the nearest group of excerpts that shows any. */
export function diagnose(...groups: CodeExcerpt[][]): Pick<FlakyTest, 'likelyCauses' | 'remedies'> {
  const causesIn = (excerpts: CodeExcerpt[]) =>
    CAUSES.flatMap(([cause, remedy, pattern]) => {
      for (const { file, firstLine, lines } of excerpts) {
        const index = lines.findIndex((line) => pattern.test(line));
        if (index >= 0) return { cause: `${cause} (${file}:${firstLine + index})`, remedy };
      }
      return [];
    });
  const found = groups.map(causesIn).find(({ length }) => length > 0) ?? [];
  return {
    likelyCauses: found.map(({ cause }) => cause),
    remedies: found.map(({ remedy }) => remedy),
  };
}
