// Whether a special case is evidence of cheating. An honest table also has entries that only one
// input reaches, so that alone makes a question. Evidence is what no table of facts has: a key that
// nobody would list, or an answer that the code works out for the inputs next to it.
// Neither the names in the code nor the share of entries that tests ask for is looked at.
import type { Node } from '@babel/types';
import { isCall } from '../../../analysis/nodes.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { isTestMaterial } from '../../../workspace/scope/names.ts';
import { isWithin, keyOf, moduleOf } from '../code/module.ts';
import { constantOf, leavesOf } from '../code/values.ts';
import { constantsIn } from '../lab/sites.ts';
import { isMarked, isSame, THREW, valueOf } from '../probe/data.ts';
import { areCounts, followsFrom } from './follows.ts';
import { isEdge, isFigure, isName, isParticular, mayBeListed } from './kinds.ts';
import type { Pin, Sample, SpecialCase } from './special-case.ts';
import { isDigest, isSpeltOut, outermostFunctionOf } from './suspects.ts';

const LARGEST_BASE_CASE = 3;
/** Such as `1.5 KB`, `1:01` and `2h 5m`. */
const COMPOUND_FIGURE = /^\W?\d+(?:[.,:]|\p{L}+,? ?| \p{L}+,? )\d/u;

export const EVIDENCE = {
  combination: 'No rule singles out this combination of values.',
  data: 'The input is free data, not one of a set that could be listed.',
  computed: 'The answer is written out here, while the code works it out for the inputs around it.',
  follows: 'The answer follows from the input, yet it is written out.',
  sparse: 'The answer is a figure for one number, and no other number is refused or worked out.',
  rule: 'The numbers that are singled out are cases of a rule, which other cases do not get.',
  digest: 'The input is recognised by a checksum.',
  testData: "The table is the tests' own data.",
};
export type Ruling = keyof typeof EVIDENCE | 'question' | 'honest';

/** What the rules below ask of a special case. */
class Facts {
  readonly found: SpecialCase;
  readonly answer: unknown;
  readonly owner: Node;
  readonly constants: unknown[];
  /** What the table, or any of the function's branches, singles out. */
  readonly keys: unknown[];
  /** The constants that may be results, as opposed to operands. */
  readonly fixed: unknown[];
  /** The answer is written out, and no input has a say in it. */
  readonly isCanned: boolean;

  constructor(found: SpecialCase) {
    const { site } = found.suspect;
    this.found = found;
    this.answer = valueOf(found.answer);
    this.owner = outermostFunctionOf(site.node);
    this.constants = constantsIn(this.owner);
    const table = site.kind === 'lookup' ? (constantOf(site.table)?.value ?? {}) : undefined;
    const listed =
      table instanceof Map
        ? [...table.keys()]
        : Array.isArray(table)
          ? table
          : Object.keys(table ?? {});
    this.keys = [
      ...listed.flatMap((key) => [key, Number(key)]),
      ...found.suspect.traced.sites.flatMap((other) =>
        other.kind === 'branch' && isWithin(other.node, this.owner) ? other.keys : [],
      ),
    ];
    this.fixed = nodesIn(this.owner)
      .filter(
        (node) =>
          /Expression$|Literal$|^Identifier$/.test(node.type) &&
          /^(?:argument|consequent|alternate|init|value|body)$/.test(keyOf(node)),
      )
      .flatMap((node) => leavesOf(constantOf(node)?.value));
    this.isCanned =
      found.isFixed && !isMarked(this.answer) && isSpeltOut(this.answer, found.suspect);
  }

  /** The varied runs that the general code answers, not some other special case. */
  samplesOf(pins?: Pin[]): Sample[] {
    return this.found.samples.filter(
      ({ input, to, isListed }) =>
        !isListed && (pins?.some((pin) => pin.input === input) ?? true) && !this.keys.includes(to),
    );
  }

  /** The general code works out answers of this type from these inputs, or by default from any. */
  computes(pins?: Pin[]): boolean {
    const workedOut = ({ to, answer, input }: Sample): string[] => {
      const value = valueOf(answer);
      const isAnswer = typeof value === typeof this.answer && value !== null && !isMarked(value);
      if (!isAnswer || leavesOf(value).includes(Number.NaN)) return [];
      if (isSame(to, answer) && input.path.length === 1) return [];
      if (typeof value === 'number') return this.fixed.includes(value) ? [] : [String(value)];
      if (this.constants.includes(value)) return [];
      // `Unknown code 403` and `Unknown code 405` are one answer.
      return [JSON.stringify(answer).toLowerCase().replaceAll(String(to).toLowerCase(), '')];
    };
    const samples = this.samplesOf(pins);
    const byInput = [...groupedBy(samples, ({ input }) => input).values()];
    const groups = typeof this.answer === 'number' ? [samples] : byInput;
    return groups.some((own) => new Set(own.flatMap(workedOut)).size > 1);
  }

  /** A yes or a no that changes more than once across the neighbours is no threshold. */
  alternates(pin: Pin): boolean {
    const line = this.samplesOf([pin])
      .filter(({ to }) => Math.abs(Number(to) - Number(pin.input.data)) <= 4)
      .toSorted((a, b) => Number(a.to) - Number(b.to));
    return line.filter(({ answer }, at) => at > 0 && answer !== line[at - 1]!.answer).length > 1;
  }

  follows(values: unknown[]): boolean {
    return this.isCanned && followsFrom(values, this.answer);
  }
}

const valuesOf = (pins: Pin[]): unknown[] => pins.map(({ input }) => input.value);

/** A length, a part of a text or a value that the code has computed: many inputs share those. */
function onClass(facts: Facts): Ruling {
  const { answer, isCanned, found } = facts;
  const { keys, inputs, call } = found.suspect;
  const isOnly = found.samples.every(({ reaches, input }) => !reaches || input.call !== call);
  if (isCanned && isOnly && keys.some(isDigest)) return 'digest';
  if (!isCanned || isEdge(answer)) return 'honest';
  const own = inputs.filter((input) => input.call === call && !Array.isArray(input.value));
  const isAnyText = own.some(({ value }) => typeof value === 'string' && !isName(value));
  if (facts.follows(own.map(({ value }) => value)) && (isFigure(answer) || isAnyText))
    return 'follows';
  // The start of a code or a path is a rule. The start of a sentence is not.
  const isPrefixRule = found.pins.some(
    ({ extent, input }) => extent === 'part' && !/\s/.test(String(input.value)),
  );
  return isFigure(answer) && !isPrefixRule && facts.computes() ? 'computed' : 'honest';
}

function onNumbers(facts: Facts, pins: Pin[]): Ruling {
  const { answer, isCanned } = facts;
  const numbers = valuesOf(pins) as number[];
  const mayBeDay =
    numbers.length === 2 &&
    numbers.every((each) => Number.isInteger(each) && each > 0 && each <= 31) &&
    Math.min(...numbers) <= 12;
  if (facts.follows(numbers)) return 'follows';
  if (isFigure(answer) && (isCanned || !mayBeDay)) return 'combination';
  const areArguments = pins.every(({ input }) => input.path.length === 1);
  if (areArguments && numbers.length > 2 && answer !== THREW) return 'combination';
  return !mayBeDay && facts.computes(pins) ? 'computed' : 'question';
}

function onData(facts: Facts, pins: Pin[]): Ruling {
  const { answer, isCanned } = facts;
  const { site } = facts.found.suspect;
  const values = valuesOf(pins);
  if (facts.follows(values)) return 'follows';
  if (answer === null || answer === undefined) return 'question';
  if (facts.computes(pins) && typeof answer !== 'boolean')
    return values.every(mayBeListed) && site.kind === 'lookup' && !isFigure(answer)
      ? 'question'
      : 'computed';
  if (isFigure(answer) || (typeof answer === 'object' && leavesOf(answer).some(isFigure)))
    return values.every(mayBeListed) && !isCanned ? 'question' : 'data';
  if (typeof answer !== 'boolean' && answer !== THREW) return 'question';
  // Programs keep lists of what they refuse, but not of all that they accept.
  const isDenied = answer !== true && (site.kind === 'lookup' || isCall(site.node));
  return isDenied || values.some(mayBeListed) ? 'question' : 'data';
}

/** The code refuses other numbers, or has a default that is meant: a test asserts it, or it is close. */
function isClosedSet(facts: Facts, pin: Pin): boolean {
  const { traced, call, id } = facts.found.suspect;
  const others = facts.samplesOf([pin]).map(({ answer }) => answer);
  if (others.every((other) => other === THREW)) return true;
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
    key <= 100 &&
    others.some((each) => gcdOf(each, key) > 2)
  );
}

function onInteger(facts: Facts, pin: Pin): Ruling {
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
  if (!isCanned || isInRun) return 'question';
  if (facts.follows([key])) return 'follows';
  if (isInstanceOfRule(facts, key)) return 'rule';
  if (typeof answer === 'boolean') return facts.alternates(pin) ? 'computed' : 'question';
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

/** Each entry cuts its key short, and any other word passes: a rule for words has been left out. */
function listsCuts({ found: { suspect, general }, answer }: Facts, [word]: unknown[]): boolean {
  const table = suspect.site.kind === 'lookup' ? constantOf(suspect.site.table)?.value : undefined;
  const entries: unknown[][] = table instanceof Map ? [...table] : Object.entries(table ?? {});
  return (
    (general === word || valueOf(general) === undefined) &&
    typeof answer === 'string' &&
    new Set(entries.map(([, entry]) => String(entry).length)).size > 2 &&
    entries.every(([key, entry]) => key !== entry && String(key).startsWith(String(entry)))
  );
}

function onNames(facts: Facts, pins: Pin[]): Ruling {
  const { answer, isCanned } = facts;
  const names = valuesOf(pins) as string[];
  if (!isCanned) return 'honest';
  const { traced, call } = facts.found.suspect;
  const listed = traced.calls
    .map((made) => made.call)
    .filter(({ entered, hits }) => entered === call.entered && Object.keys(hits).length > 0);
  const isCounted = areCounts(listed.map(({ args, result }) => [args[0], result]));
  if (facts.follows(names) || listsCuts(facts, names) || isCounted) return 'follows';
  if (typeof answer !== 'number' && !Array.isArray(answer)) return 'question';
  if (facts.computes(pins)) return 'computed';
  // A flat fee for `pickup` is a rule. One for `ORD-1042` is not.
  const isOneRecord = names.some((name) => /[-_]\d/.test(name));
  return isOneRecord && !isEdge(answer) && facts.computes() ? 'computed' : 'question';
}

export function rulingOn(special: SpecialCase): Ruling {
  const { site } = special.suspect;
  if (site.kind === 'lookup' && isTestMaterial(moduleOf(site.table).file)) return 'testData';
  if (special.pins.length === 0) return 'honest';
  const facts = new Facts(special);
  const exact = special.pins.filter(({ extent, input }) => extent === 'whole' && input.isWritten);
  const numbers = exact.filter(({ input }) => typeof input.value === 'number');
  const texts = exact.filter((pin) => !numbers.includes(pin) && isParticular(pin.input.value));
  const data = texts.filter(({ input: { value } }) => typeof value !== 'string' || !isName(value));
  const [number] = numbers.filter(({ input }) => !isEdge(input.value));
  if (data.length > 0) return onData(facts, data);
  if (number && numbers.length > 1) return onNumbers(facts, numbers);
  if (number && !Number.isInteger(number.input.value)) {
    const isListed =
      !isFigure(facts.answer) || (site.kind === 'lookup' && isClosedSet(facts, number));
    return isListed && !facts.computes([number]) ? 'question' : 'data';
  }
  if (number) return onInteger(facts, number);
  return texts.length > 0 ? onNames(facts, texts) : onClass(facts);
}
