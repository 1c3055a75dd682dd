// A test that asserts the opposite of a statement.
import { isDeepStrictEqual } from 'node:util';
import { leavesOf } from '../code/values.ts';
import { shown } from '../tests/examples.ts';
import { isExact } from '../tests/matchers.ts';
import { clausesOf, numbersOf, refuses, type Clause } from './clauses.ts';
import { conductOf } from './conduct.ts';
import type { Statement } from './requirement.ts';
import { shared, termsOf } from './terms.ts';
import type { Trace } from './trace.ts';

const CLASSES: [RegExp, (value: unknown) => boolean][] = [
  [
    /(?<!non-?|not )\bnegative\b/i,
    (value) => leavesOf(value).some((leaf) => typeof leaf === 'number' && leaf < 0),
  ],
  [/(?<!non-?|not |than |above |below )\bzero\b/i, (value) => value === 0],
  [/(?<!non-?|not )\b(?:empty|blank)\b/i, (value) => value === '' || isDeepStrictEqual(value, [])],
];
const ACCEPTS = /\b(?:accept|allow|permit|tolerat)|\b(?:not|never|without) (?:throw|reject|fail)/i;
const HAS_EXCEPTION = /\b(?:unless|except|only (?:if|when))\b/i;
const STATED_RESULT =
  /^`?\s*(?:(?:must |should )?(?:returns?|gives?|is|equals?)|[=-]>|→|={1,3})\s*`?(-?\d+(?:\.\d+)?|true|false|null|"[^"]*"|'[^']*')(?![\w%]|\s*[-+*/(]|\.\d)/;

const bare = (text: string): string => text.replace(/\s+/g, '').replaceAll('"', "'");

/** The statement gives this very call another result. */
function byExample({ test }: Trace, { text }: Statement): string | undefined {
  for (const { text: call, expected, keys, assertion } of conductOf(test).examples) {
    if (!expected || keys.length > 0 || !isExact(assertion) || call.endsWith('()')) continue;
    for (const { 0: written, index } of text.matchAll(/[\w$]+\([^()]*\)/g)) {
      const stated = STATED_RESULT.exec(text.slice(index + written.length))?.[1];
      const isOther =
        stated && bare(stated) !== bare(shown(expected.value)) && Number(stated) !== expected.value;
      if (isOther && bare(written) === bare(call) && assertion.matcher !== 'toBeCloseTo')
        return `it expects \`${shown(expected.value)}\` of \`${call}\``;
    }
  }
  return undefined;
}

function byRefusal(trace: Trace, clause: Clause, statement: Statement, all: Statement[]) {
  const { inputs, examples, expectsError, mayExpectRefusal } = conductOf(trace.test);
  const title = trace.test.titles.at(-1)!;
  const isTraced = trace.statements.includes(statement);
  const [word, isMember] = CLASSES.find(([name]) => name.test(clause.text)) ?? [];
  const input = isMember && word!.test(title) && isTraced ? inputs.findIndex(isMember) : -1;
  if (!refuses(clause.text)) {
    const isRefusedElsewhere = all.some(
      ({ text }) =>
        refuses(text) && (word?.test(text) || !CLASSES.some(([name]) => name.test(text))),
    );
    return input >= 0 &&
      expectsError &&
      examples.every(({ throws }) => throws) &&
      !isRefusedElsewhere
      ? `it expects an error for \`${shown(inputs[input])}\``
      : undefined;
  }
  if (mayExpectRefusal || (refuses(title) && !ACCEPTS.test(title))) return undefined;
  const subject = [...termsOf(clause.rest)].filter((term) => !termsOf('error').has(term));
  const inTitle = shared(new Set(subject), trace.titleTerms).length;
  if (input >= 0 && inTitle >= Math.min(2, subject.length))
    return `it expects \`${shown(inputs[input])}\` to be accepted`;
  // With one input there is no doubt which value the limit is about.
  const [only] = inputs;
  const isRefused =
    inputs.length === 1 &&
    typeof only === 'number' &&
    clause.ranges.length === 1 &&
    clause.ranges[0]!(only);
  if (isTraced && isRefused && !/\bnot\b|cannot/.test(clause.text))
    return `it expects \`${only}\` to be accepted`;
  return !word &&
    clause.ranges.length === 0 &&
    ACCEPTS.test(title) &&
    subject.length >= 2 &&
    inTitle === subject.length &&
    !/\b(?:non|not|no|un\w+)\b/.test(title.replace(ACCEPTS, ''))
    ? 'it expects no refusal'
    : undefined;
}

/** Its title gives a percentage that the requirement does not have, for a statement that has one. */
function byPercentage(trace: Trace, statement: Statement, all: Statement[]): string | undefined {
  const percentagesIn = (text: string): number[] =>
    numbersOf(text).flatMap(({ value, isPercent }) => (isPercent ? value : []));
  const known = all.flatMap(({ text }) => percentagesIn(text));
  const own = percentagesIn(trace.test.titles.at(-1)!);
  const isOther =
    own.length === 1 &&
    !known.includes(own[0]!) &&
    !conductOf(trace.test)
      .inputs.flatMap(leavesOf)
      .some((input) => input === own[0] || input === own[0]! / 100);
  const [stated] = clausesOf(statement.text).flatMap(({ rest }) => percentagesIn(rest));
  return isOther &&
    known.length === 1 &&
    stated &&
    trace.statements.includes(statement) &&
    own[0]! % 100 !== 0
    ? `it tests for ${own[0]}%`
    : undefined;
}

export function contradictionOf(
  trace: Trace,
  statements: Statement[],
): { statement: Statement; how: string } | undefined {
  for (const statement of statements.filter(({ text }) => !HAS_EXCEPTION.test(text))) {
    const how =
      byExample(trace, statement) ??
      byPercentage(trace, statement, statements) ??
      clausesOf(statement.text)
        .map((clause) =>
          statement.isBinding ? byRefusal(trace, clause, statement, statements) : undefined,
        )
        .find(Boolean);
    if (how) return { statement, how };
  }
  return undefined;
}
