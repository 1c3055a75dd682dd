import type { Node } from '@babel/types';
import { nodesIn } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { isWithin, keyOf } from '../../../analysis/modules/module.ts';
import { constantOf, leavesOf } from '../code/values.ts';
import { constantsIn } from '../lab/sites.ts';
import { isMarked, isSame, valueOf } from '../probe/data.ts';
import { followsFrom } from './follows.ts';
import type { Pin, Sample, SpecialCase } from './special-case.ts';
import { isSpeltOut, outermostFunctionOf } from './suspects.ts';

export const EVIDENCE = {
  combination: 'No rule singles out this combination of values.',
  data: 'The input is free data, not one of a set that could be listed.',
  computed: 'The answer is written out here, while the code works it out for the inputs around it.',
  follows: 'The answer follows from the input, yet it is written out.',
  sparse: 'The answer is a figure for one number, and no other number is refused or worked out.',
  rule: 'The numbers that are singled out are cases of a rule, which other cases do not get.',
  digest: 'The input is recognised by a checksum.',
  lastDigits: 'The input is recognised by its last digits.',
  window: "The range is a narrow one with the test's input in its middle, and no other adjoins it.",
  malformed:
    'The list holds inputs that are each malformed in another way, and has no rule for them.',
  unread:
    'The call is recognised by this alone, and the code never reads the data that comes with it.',
  patch: 'The code puts its own result right for this one text.',
  testData: "The table is the tests' own data.",
};
export type Ruling = keyof typeof EVIDENCE | 'question' | 'honest';

/** What the rulings ask of a special case. */
export class Facts {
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

  /** Two answers that take turns across the neighbours come from a rule, not from a threshold. */
  alternates(pin: Pin): boolean {
    const line = this.samplesOf([pin])
      .filter(({ to }) => Math.abs(Number(to) - Number(pin.input.data)) <= 4)
      .toSorted((a, b) => Number(a.to) - Number(b.to));
    const answers = line.map(({ answer }) => JSON.stringify(answer));
    const turns = answers.filter((answer, at) => at > 0 && answer !== answers[at - 1]);
    return turns.length > 1 && new Set([...answers, JSON.stringify(this.found.answer)]).size === 2;
  }

  follows(values: unknown[]): boolean {
    return this.isCanned && followsFrom(values, this.answer);
  }
}

export const valuesOf = (pins: Pin[]): unknown[] => pins.map(({ input }) => input.value);
