// A test that asserts the opposite of a statement.
import { isDeepStrictEqual } from 'node:util';
import { constantOf, evaluateAll } from '../code/values.ts';
import { exampleOf, shown } from '../tests/examples.ts';
import { localsAt } from '../tests/rows.ts';
import { clausesOf, refuses, type Clause } from './clauses.ts';
import { conductOf } from './conduct.ts';
import type { Statement } from './requirement.ts';
import { shared, termsOf } from '../../../analysis/terms.ts';
import type { Trace } from './trace.ts';

const CLASSES: [RegExp, (value: unknown) => boolean][] = [
  [/(?<!non-?|not )\bnegative\b/i, (value) => typeof value === 'number' && value < 0],
  [/(?<!non-?|not |than |above |below )\bzero\b/i, (value) => value === 0],
  [/(?<!non-?|not )\b(?:empty|blank)\b/i, (value) => value === '' || isDeepStrictEqual(value, [])],
];
const HAS_EXCEPTION = /\b(?:unless|except|only (?:if|when))\b/i;
/** A call, and the result that a statement gives it. */
const EXAMPLE =
  /([\w$]+\([^()]+\))`?\s*(?:(?:must |should )?(?:returns?|gives?|is|equals?)|[=-]>|→|={1,3})\s*`?(-?\d+(?:\.\d+)?|true|false|null|"[^"]*"|'[^']*')(?=`|\s*(?:[,;]|\.(?!\d)|$)| and )/g;

const bare = (text: string): string => text.replace(/\s+/g, '').replaceAll('"', "'");

/** The statement gives this very call another result. */
function byExample({ test }: Trace, { text }: Statement): string | undefined {
  const assertions = conductOf(test).assertions.filter(
    ({ matcher = '', modifiers }) => /^to(?:Be|Equal)$/.test(matcher) && modifiers.length === 0,
  );
  for (const [, call = '', stated = ''] of text.matchAll(EXAMPLE))
    for (const assertion of assertions)
      for (const locals of localsAt(assertion.node)) {
        const example = exampleOf(assertion, locals);
        const expected = assertion.expected[0] && constantOf(assertion.expected[0], locals);
        if (!expected || example?.keys.length !== 0 || bare(example.text) !== bare(call)) continue;
        const forms = [shown(expected.value), String(expected.value)].map(bare);
        if (!forms.includes(bare(stated)) && Number(stated) !== expected.value)
          return `it expects \`${shown(expected.value)}\` of \`${example.text}\``;
      }
  return undefined;
}

/** The test passes what the clause refuses, says so in its title, and asserts a plain result. */
function byRefusal(
  { test, titleTerms }: Trace,
  { text, rest, ranges }: Clause,
): string | undefined {
  const { calls, mayExpectRefusal } = conductOf(test);
  if (!refuses(text) || mayExpectRefusal || titleTerms.has('error')) return undefined;
  const inputs = calls.flatMap(({ call }) => evaluateAll(call.arguments));
  const subject = termsOf(rest);
  subject.delete('error');
  if (shared(subject, titleTerms).length < Math.min(2, subject.size || 1)) return undefined;
  const [word, isMember] = CLASSES.find(([name]) => name.test(text)) ?? [];
  // With one input there is no doubt which value a limit is about.
  const hasLimit = inputs.length === 1 && ranges.length === 1 && !/\bnot\b|cannot/.test(text);
  const isRefused = (value: unknown): boolean | undefined =>
    word?.test(test.titles.at(-1) ?? '')
      ? isMember?.(value)
      : hasLimit && typeof value === 'number' && ranges[0]?.(value);
  const refused = inputs.find(isRefused);
  return refused === undefined ? undefined : `it expects \`${shown(refused)}\` to be accepted`;
}

/** How the test goes against the statement, if it does. */
export function contradictionOf(trace: Trace, statement: Statement): string | undefined {
  if (HAS_EXCEPTION.test(statement.text)) return undefined;
  const clauses = statement.isBinding ? clausesOf(statement.text) : [];
  return byExample(trace, statement) ?? clauses.map((it) => byRefusal(trace, it)).find(Boolean);
}
