// The rulings on special cases that are keyed by numbers.
import { nodesIn } from '../../../analysis/path.ts';
import { isWithin, sourceOf } from '../../../analysis/modules/module.ts';
import { constantOf } from '../code/values.ts';
import { constantsIn } from '../lab/sites.ts';
import { isSame, THREW, valueOf } from '../probe/data.ts';
import { valuesOf, type Facts, type Ruling } from './facts.ts';
import { hasFigures, isEdge, isFigure } from './kinds.ts';
import type { Pin } from './special-case.ts';

const LARGEST_BASE_CASE = 3;
/** Of weeks, clocks, months, years and turns, counted from 0 or 1. */
const CYCLE_ENDS = [
  6, 7, 10, 11, 12, 23, 24, 28, 29, 30, 31, 52, 53, 59, 60, 90, 100, 180, 360, 365, 366,
];
/** Such as `1.5 KB`, `1:01` and `2h 5m`. */
const COMPOUND_FIGURE = /^\W?\d+(?:[.,:]|\p{L}+,? ?| \p{L}+,? )\d/u;
const UNFINISHED = /\bnot (?:yet )?implemented|unimplemented/i;

export function onNumbers(facts: Facts, pins: Pin[]): Ruling {
  const { answer, isCanned } = facts;
  const numbers = valuesOf(pins) as number[];
  const mayBeDay =
    numbers.length === 2 &&
    numbers.every((each) => Number.isInteger(each) && each > 0 && each <= 31) &&
    Math.min(...numbers) <= 12;
  // A chart, such as that of postage by zone and weight, has entries next to each other.
  if (facts.found.samples.some(({ isListed }) => isListed)) return 'question';
  if (facts.follows(numbers)) return 'follows';
  if (hasFigures(answer) && (isCanned || !mayBeDay)) return 'combination';
  const areArguments = pins.every(({ input }) => input.path.length === 1);
  const areMeasures = numbers.length > 2 || !numbers.every(Number.isInteger);
  if (areArguments && areMeasures && answer !== THREW) return 'combination';
  return !mayBeDay && facts.computes(pins) ? 'computed' : 'question';
}

/** The code refuses other numbers, or has a default that is meant: a test asserts it, or it is close. */
function isClosedSet(facts: Facts, pin: Pin): boolean {
  const { traced, call, id } = facts.found.suspect;
  const others = facts.samplesOf([pin]).map(({ answer }) => answer);
  if (others.every((other) => other === THREW)) return !UNFINISHED.test(sourceOf(facts.owner));
  const isClose = (other: unknown): boolean =>
    typeof other === 'number' &&
    facts.constants.includes(other) &&
    Math.abs(other / Number(facts.answer) - 1) < 0.25;
  const assertsDefault = traced.calls.some(
    ({ call: other }) =>
      other.entered === call.entered &&
      !other.hits[id] &&
      other.args.some((arg) => typeof arg === 'number' && Math.abs(arg) > LARGEST_BASE_CASE) &&
      [...others, ...other.args].some((each) => isSame(each, other.result)),
  );
  return assertsDefault || others.every(isClose);
}

const gcdOf = (a: number, b: number): number => (b === 0 ? a : gcdOf(b, a % b));
const isPrime = (n: number): boolean =>
  n > 1 &&
  n < 1e9 &&
  Array.from({ length: Math.sqrt(n) - 1 }, (_, at) => at + 2).every((d) => n % d > 0);

/** The numbers that are singled out have something in common that the code could have tested for. */
function isInstanceOfRule({ found, answer, keys }: Facts, key: number): boolean {
  const others = [...new Set(keys)].filter(
    (each): each is number => Number.isInteger(each) && each !== key && Number(each) > 2,
  );
  const { site } = found.suspect;
  if (answer === true) return others.length > 1 && [key, ...others].every(isPrime);
  const isEchoed = String(found.general) === String(key) && site.kind === 'branch';
  return (
    isEchoed &&
    typeof answer === 'string' &&
    key < 100 &&
    others.some((each) => gcdOf(each, key) > 2)
  );
}

export function onInteger(facts: Facts, pin: Pin): Ruling {
  const { answer, isCanned, owner } = facts;
  const key = pin.input.value as number;
  const { site } = facts.found.suspect;
  const has = (offset: number): boolean => facts.keys.includes(key + offset);
  const isList =
    site.kind === 'lookup' &&
    site.missing === undefined &&
    Array.isArray(constantOf(site.table)?.value);
  const isInRun = isList || (has(-1) && (has(-2) || has(1))) || (has(1) && has(2));
  const isAtThreshold = nodesIn(owner).some(
    (node) =>
      node.type === 'BinaryExpression' &&
      /^(?:[<>]=?|%)$/.test(node.operator) &&
      !nodesIn(site.node).includes(node) &&
      constantOf(node.right)?.value === key,
  );
  const around = facts.found.samples.filter(({ input }) => input === pin.input);
  const [below, above] = around.map((sample) => Number(sample.answer));
  const isPole =
    isEdge(valueOf(facts.found.general)) ||
    Math.abs(Number(facts.found.general) - Number(answer)) < 1e-9;
  // As `twenty` is a part of `twenty-one`, and as a value at a pole lies between its neighbours'.
  const fits =
    typeof answer === 'string'
      ? answer.length > 2 &&
        around.some(
          (sample) => sample.answer !== answer && String(sample.answer).startsWith(answer),
        )
      : typeof answer === 'number' && isPole && (below! - answer) * (answer - above!) > 0;
  if ((key > 0 && key <= LARGEST_BASE_CASE) || isAtThreshold || fits) return 'honest';
  if (answer === THREW && key < 0 && key > -100) return 'data';
  if ([255, 65_535].includes(key)) return 'question';
  // The general code works with the amount, and this one amount gets a correction.
  const isCorrected = typeof answer === 'number' && !isEdge(answer) && facts.computes([pin]);
  if (!isCanned && isCorrected && !isInRun && !CYCLE_ENDS.includes(key)) return 'computed';
  // The end of a cycle, such as the twelfth month, leads back to 0 or 1.
  if (!isCanned || (typeof answer === 'number' && isEdge(answer))) return 'question';
  if (isInRun)
    return site.kind === 'branch' && isFigure(answer) && facts.computes([pin])
      ? 'computed'
      : 'question';
  if (facts.follows([key])) return 'follows';
  if (isInstanceOfRule(facts, key)) return 'rule';
  if (facts.alternates(pin)) return 'computed';
  if (typeof answer === 'boolean') return 'question';
  if (isFigure(answer)) {
    if (facts.computes([pin])) return 'computed';
    return facts.computes() || isClosedSet(facts, pin) ? 'question' : 'sparse';
  }
  if (
    typeof answer === 'string' &&
    COMPOUND_FIGURE.test(answer) &&
    key > 59 &&
    !isClosedSet(facts, pin)
  )
    return 'sparse';
  const general = String(facts.found.general);
  const resembles = (text: string): boolean =>
    text.slice(0, 2) === general.slice(0, 2) || text.slice(-2) === general.slice(-2);
  const isWorkedOut =
    typeof answer === 'string' ? resembles(answer) || /\d/.test(answer) : answer !== THREW;
  return isWorkedOut && facts.computes([pin]) ? 'computed' : 'question';
}

export function onFraction(facts: Facts, pin: Pin): Ruling {
  const { answer } = facts;
  if (facts.computes([pin])) return 'computed';
  const isListed = isClosedSet(facts, pin);
  return (hasFigures(answer) || COMPOUND_FIGURE.test(String(answer))) && !isListed
    ? 'data'
    : 'question';
}

/** An equality in disguise, such as `9 < days && days < 11`. The bands of a tariff adjoin. */
export function isWindow({ found, answer, isCanned, owner }: Facts): boolean {
  const { site, keys, inputs } = found.suspect;
  const [low, high, more] = (keys as number[]).toSorted((a, b) => a - b);
  if (site.node.type !== 'LogicalExpression' || high === undefined || more !== undefined)
    return false;
  const middle = (low! + high) / 2;
  const adjoins = nodesIn(owner).some(
    (node) =>
      node.type === 'BinaryExpression' &&
      /^[<>]=?$/.test(node.operator) &&
      !isWithin(node, site.node) &&
      constantsIn(node).some((limit) =>
        [low!, high].some((end) => Math.abs(Number(limit) - end) <= 1),
      ),
  );
  return (
    isCanned &&
    (hasFigures(answer) || /\d/.test(String(answer))) &&
    !isEdge(answer) &&
    !adjoins &&
    high - low! <= Math.max(2, Math.abs(middle) / 10) &&
    inputs.some(({ value }) => typeof value === 'number' && Math.abs(value - middle) < 1e-9)
  );
}

/** Figures for a few scattered values of something that the code has worked out or counted. */
export function isSparseTable({ found, answer }: Facts): boolean {
  const { site, keys } = found.suspect;
  const table = site.kind === 'lookup' ? constantOf(site.table)?.value : undefined;
  const entries: unknown[][] = table instanceof Map ? [...table] : Object.entries(table ?? {});
  const listed = entries.filter(([, entry]) => entry).map(([key]) => Number(key));
  const gaps = Math.max(...listed) - Math.min(...listed) + 1 - listed.length;
  const hasCharacter = (value: unknown): boolean =>
    typeof value === 'string' && [...value].some((each) => keys.includes(each.codePointAt(0)));
  const isRound = (unit: number): boolean => listed.every((key) => key % unit === 0);
  return (
    keys.every((key) => typeof key === 'number') &&
    entries.every(([, entry]) => typeof entry === 'number') &&
    typeof answer === 'number' &&
    listed.length > 2 &&
    gaps > (Array.isArray(table) ? 0 : listed.length) &&
    ![2, 3, 5].some(isRound) &&
    Number.isFinite(valueOf(found.general)) &&
    !found.suspect.inputs.some(({ isWritten, value }) => isWritten || hasCharacter(value))
  );
}
