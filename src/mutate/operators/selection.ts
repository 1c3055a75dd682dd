import { FlipmutError } from '../../model/errors.ts';
import { CATEGORIES } from '../../model/mutant.ts';
import { didYouMean } from '../../model/spelling.ts';
import { OPERATORS } from './index.ts';
import { STRYKER_MUTATORS, type Operator, type StrykerMutator } from './operator.ts';

/** The operators that make an edit. The first names the mutant. */
export interface Origin {
  operators: [first: Operator, ...others: Operator[]];
  stryker: StrykerMutator | undefined;
}

const SELECTOR_NAMES: string[] = [
  'all',
  'classic',
  ...CATEGORIES,
  ...OPERATORS.map(({ name }) => name),
  ...STRYKER_MUTATORS,
];

export const isSelectorName = (name: string): boolean =>
  SELECTOR_NAMES.some((known) => known.toLowerCase() === name.toLowerCase());

/** Whether a name (an operator, a category, a StrykerJS mutator or a set) takes in an edit. */
export function isNamedBy(selector: string, { operators, stryker }: Origin): boolean {
  const name = selector.toLowerCase();
  if (name === 'classic') return stryker !== undefined;
  if (name === stryker?.toLowerCase()) return true;
  return operators.some(
    (operator) =>
      name === operator.name ||
      (!operator.classicOnly && (name === 'all' || name === operator.category)),
  );
}

/** Turns the `operators` option into a test. A list of exclusions alone starts from `all`. */
export function selectOperators(selectors: string[]): (origin: Origin) => boolean {
  const excluded = selectors.filter((name) => name.startsWith('!')).map((name) => name.slice(1));
  const included = selectors.filter((name) => !name.startsWith('!'));
  for (const name of [...included, ...excluded]) {
    if (isSelectorName(name)) continue;
    const hint =
      didYouMean(name, SELECTOR_NAMES) || ` The categories are ${CATEGORIES.join(', ')}.`;
    throw new FlipmutError(`There is no operator or category named "${name}".${hint}`);
  }
  if (included.length === 0) included.push('all');
  return (origin) =>
    included.some((name) => isNamedBy(name, origin)) &&
    !excluded.some((name) => isNamedBy(name, origin));
}
