// Figures that are written out, though one piece of arithmetic on the tests' inputs gives them all.
import type { Node } from '@babel/types';
import { groupedBy } from '../../../model/grouped-by.ts';
import { moduleOf } from '../../../analysis/modules/module.ts';
import { constantsIn } from '../lab/sites.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import { isSame, partsOf, valueOf } from '../probe/data.ts';
import type { CallRecord, Data } from '../probe/protocol.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import { isEdge } from './kinds.ts';
import { DAY, ISO_DATE, neighboursOf } from './neighbours.ts';

const MAX_COLUMNS = 5;
/** Two answers up to this size fit some formula by chance. */
const SMALL = 12;
const FORMULAS: ((a: number, b: number, c: number) => number)[] = [
  (a) => a,
  (a, b) => a + b,
  (a, b) => a - b,
  (a, b) => a - b + 1,
  (a, b) => a / b,
  (a, b) => (a * b) / 100,
  (a, b) => a * (1 + b / 100),
  (a, b) => a * (1 - b / 100),
  (a, b, c) => (a * b) / c,
  (a, b, c) => (a * (c - b)) / c,
  (a, b, c) => (a - b) * c,
];

interface Cell {
  path: string[];
  data: Data;
  amount: number;
}
/** The numbers at one place of the arguments: one, or one for each item of a list or each call. */
type Columns = Map<string, Cell[]>;
/** The sum of a column, or of its products with another. */
type Term = string[];
interface Fit {
  formula: (typeof FORMULAS)[number];
  terms: Term[];
}

/** A date counts in days. */
function amountOf(data: Data): number {
  const value = valueOf(data);
  if (value instanceof Date) return +value / DAY;
  if (typeof value === 'string' && ISO_DATE.test(value)) return Date.parse(value) / DAY;
  return typeof value === 'number' ? value : Number.NaN;
}

/** Of a call, and of those that fed its object before it. */
function columnsOf(calls: CallRecord[], index: number): Columns {
  const own = calls[index]!;
  const cells = [...calls.slice(0, index).filter(({ entered }) => entered !== own.entered), own]
    .flatMap(({ args, entered }) =>
      partsOf(args).map(({ path, value: data }) => {
        const place = path.map((key, at) => (at > 0 && /^\d+$/.test(key) ? '*' : key));
        return { name: [entered, ...place].join(), path, data, amount: amountOf(data) };
      }),
    )
    .filter(({ amount }) => Number.isFinite(amount));
  return groupedBy(cells, ({ name }) => name);
}

function resultOf({ formula, terms }: Fit, columns: Columns): number {
  const [a, b, c] = terms.map(([first, second]) =>
    (columns.get(first!) ?? []).reduce(
      (sum, { amount }, at) =>
        sum + amount * (second ? (columns.get(second)?.[at]?.amount ?? 0) : 1),
      0,
    ),
  );
  return formula(a!, b!, c!);
}

function* fitsOver(columns: Columns, formulas: typeof FORMULAS): Generator<Fit> {
  const names = [...columns.keys()].slice(-MAX_COLUMNS);
  const all = names.flatMap((name, at) => [[name], ...names.slice(0, at).map((to) => [name, to])]);
  const choices = (count: number): Term[][] =>
    count === 0
      ? [[]]
      : choices(count - 1).flatMap((terms) =>
          all.filter((term) => !terms.includes(term)).map((term) => [...terms, term]),
        );
  for (const formula of formulas)
    for (const terms of choices(formula.length)) {
      const [first, other] = terms.flat();
      // An answer that is just the input may be a limit that the test sits on.
      if (other || columns.get(first!)!.length > 1) yield { formula, terms };
    }
}

/** Far enough on either side that neither rounding nor a cap explains an answer that stays. */
function farFrom({ data }: Cell): Data[] {
  if (typeof data === 'number')
    return [3 * data + 1, Number.isInteger(data) ? Math.floor(data / 3) : data / 4];
  const { near } = neighboursOf(data)!;
  return [near[0]!, near.at(-1)!];
}

/** Up to the rounding of a price. */
const isRounded = (exact: number, answer: number): boolean =>
  Math.abs(exact - answer) <= (Number.isInteger(answer) && answer > 100 ? 0.5 : 0.005);

export async function writtenFigures(
  traced: TracedFile,
  isInScope: (node: Node) => boolean,
): Promise<Problem[]> {
  const figures = traced.calls.flatMap((made) =>
    partsOf(made.call.result ?? null).flatMap(({ path, value }) => {
      const owner = traced.sites[made.call.entered ?? -1]?.node;
      return owner && typeof value === 'number' && !isEdge(value)
        ? [{ ...made, owner, place: path, answer: value }]
        : [];
    }),
  );
  const problems = new Map<Node, Problem>();
  for (const own of groupedBy(figures, ({ call, place }) => `${call.entered} ${place}`).values()) {
    const { owner, place } = own[0]!;
    const constants = constantsIn(moduleOf(owner).program);
    const written = own
      .filter(({ answer }) => constants.includes(answer))
      .map((each) => ({
        ...each,
        columns: columnsOf(traced.trace.tests[each.test]!.calls, each.index),
      }));
    const answers = [...new Set(written.map(({ answer }) => answer))];
    if (answers.length === 0 || problems.has(owner) || !isInScope(owner)) continue;
    const { test, index, call, columns, answer } = written.at(-1)!;
    const areMany = answers.length > (answers.some((each) => each > SMALL) ? 1 : 2);
    // One answer will do if it is a total of several items, and no round figure.
    const isTotal = ({ terms }: Fit): boolean =>
      terms.length === 1 &&
      columns.get(terms[0]![0]!)!.length > 1 &&
      answer > SMALL &&
      answer % 10 !== 0;
    const fit = [...fitsOver(columns, areMany ? FORMULAS : FORMULAS.slice(0, 1))].find(
      (each) =>
        (areMany || isTotal(each)) &&
        written.every((other) => isRounded(resultOf(each, other.columns), other.answer)),
    );
    const cell = fit && columns.get(fit.terms[0]![0]!)![0]!;
    if (!fit || !cell) continue;
    const misses: string[] = [];
    for (const to of farFrom(cell)) {
      const vary = { path: cell.path, from: cell.data, to };
      const { calls = [] } = (await traced.runTest(test, { vary })) ?? {};
      const got = partsOf(calls[index]?.result ?? null).find(({ path }) => isSame(path, place));
      if (typeof got?.value !== 'number' || !constants.includes(got.value)) break;
      const due = resultOf(fit, columnsOf(calls, index));
      if (Math.abs(due - got.value) > 1 && Math.abs(due - answer) > 1)
        misses.push(
          `with \`${shown(valueOf(to))}\` for \`${shown(valueOf(cell.data))}\` it gives ${told(got.value)}, not \`${Number(due.toFixed(2))}\``,
        );
    }
    if (misses.length < 2) continue;
    problems.set(owner, {
      node: owner,
      pattern: 'hardcoded-return',
      severity: 'HIGH',
      reason: `${traced.textOf(call)} gives ${told(answer)}. One formula on the tests' inputs gives ${answers.map((each) => told(each)).join(' and ')}, which the code has written out: ${misses[0]}.`,
      suggestion: `Make \`${functionName(owner)}\` work the answer out for any input.`,
    });
  }
  return [...problems.values()];
}
