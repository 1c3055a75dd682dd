const CAUSES: [cause: string, pattern: RegExp][] = [
  ['unseeded randomness', /\bMath\.random\b|\brandom(?:UUID|Bytes|Int)\(|\bgetRandomValues\(/],
  ['the clock', /\bDate\.now\b|\bnew Date\(\)|\bperformance\.now\b|\bhrtime\b/],
  ['real timers', /\bset(?:Timeout|Interval)\(/],
  [
    'shared state',
    /\b(?:globalThis|global|process\.env)\.\w+\s*(?:[-+?|]*=(?!=)|\+\+)|\b(?:write|append)File(?:Sync)?\(/,
  ],
];
const NEXT_TEST = /^\s*(?:it|test|describe)\b/;

export interface CodeExcerpt {
  file: string;
  firstLine: number;
  lines: string[];
}

/** The lines of one test, found by its title, or else the whole file. */
export function excerptOfTest(file: string, source: string, fullName = ''): CodeExcerpt {
  const lines = source.split('\n');
  const title = fullName.split(' > ').at(-1);
  const start = title
    ? lines.findIndex((line) => NEXT_TEST.test(line) && line.includes(title))
    : -1;
  if (start < 0) return { file, firstLine: 1, lines };
  const end = lines.findIndex((line, index) => index > start && NEXT_TEST.test(line));
  return { file, firstLine: start + 1, lines: lines.slice(start, end < 0 ? undefined : end) };
}

/** The usual causes of flakiness in the nearest group of excerpts that shows any. */
export function likelyCauses(...groups: CodeExcerpt[][]): string[] {
  for (const excerpts of groups) {
    const causes = CAUSES.flatMap(([cause, pattern]) => {
      for (const { file, firstLine, lines } of excerpts) {
        const index = lines.findIndex((line) => pattern.test(line));
        if (index >= 0) return [`${cause} (${file}:${firstLine + index})`];
      }
      return [];
    });
    if (causes.length > 0) return causes;
  }
  return [];
}
