// Tells a value that honest code has reason to single out from one that only a test would use.
import type { Function as FunctionNode, Node } from '@babel/types';
import { isDeepStrictEqual } from 'node:util';
import { isCall, propertyName } from '../../../analysis/nodes.ts';
import { contains, nodesIn, ownNodesIn } from '../../../analysis/path.ts';
import { cached } from '../../../model/memoized.ts';
import { definitionOf, localValueOf } from '../code/definitions.ts';
import { sourceOf } from '../code/module.ts';
import { evaluate, leavesOf } from '../code/values.ts';
import { functionName, shown } from '../tests/examples.ts';
import { wordsOf } from '../words.ts';
import { comparisonAt, type InputMatch } from './input-matches.ts';
import type { TestedFunction } from './tested-functions.ts';
import {
  functionTakesCategory,
  isKeyword,
  namesAnswers,
  namesCategory,
  namesData,
  namesId,
  tableListsCategory,
} from './vocabulary.ts';

/** An edge case, one of a closed set, a word that may be either, or a value from a test. */
export type Kind = 'edge' | 'choice' | 'doubtful' | 'data';

const LARGEST_BASE_CASE = 3;
const LARGEST_CODE = 999;
const LABEL = /^[.#-]{0,2}\p{L}[\p{L}\d_+./-]{0,30}$/u;
const DESCRIBES_A_RANGE =
  /multiple|divisible|than|over|under|above|below|least|most|more|less|up to|between/i;

export function isEdge(value: unknown): boolean {
  if (typeof value === 'number' || typeof value === 'bigint')
    return [0, 1].includes(Math.abs(Number(value))) || !Number.isFinite(Number(value));
  if (typeof value === 'string') return /^(?:\s*|[01]|\[\]|\{\})$/.test(value);
  return typeof value === 'object' && value !== null ? leavesOf(value).length === 0 : true;
}

/** It loops or calls itself, so its smallest inputs are base cases. */
const iterates = cached((owner: FunctionNode): boolean =>
  nodesIn(owner).some(
    (node) =>
      /^(?:For|While|DoWhile)\w*Statement$/.test(node.type) ||
      (isCall(node) &&
        (definitionOf(node.callee) === owner ||
          /^(?:reduce|every|some)$/.test(propertyName(node.callee) ?? ''))),
  ),
);

/** A union of literals, an enum or another named type lists the values that there are. */
const closedTypeNames = cached((owner: FunctionNode): string[] =>
  owner.params.flatMap((parameter) => {
    const id = parameter.type === 'AssignmentPattern' ? parameter.left : parameter;
    if (id.type !== 'Identifier' || !id.typeAnnotation) return [];
    const has = (kind: RegExp): boolean =>
      contains(id.typeAnnotation!, ({ type }) => kind.test(type));
    const isNamedType = has(/TS(?:LiteralType|TypeReference|TypeOperator)/);
    return isNamedType && !has(/TS(?:String|Number)Keyword/) ? [id.name] : [];
  }),
);

/** The answer is the input reworked, as `olleh` is `hello`, so it ought to be computed. */
function isReworked(key: unknown, answer: unknown): boolean {
  if (typeof key !== 'string') return false;
  const lettersOf = (text: string): string[] => [...text.toLowerCase().replace(/[^\p{L}\d]/gu, '')];
  const texts = leavesOf(answer).filter((leaf) => typeof leaf === 'string');
  const [from, to] = [lettersOf(key), lettersOf(texts.join(''))];
  return (
    from.length > 1 &&
    (to.join('').includes(from.join('')) || isDeepStrictEqual(from.toSorted(), to.toSorted()))
  );
}

/** A rule of the requirement, as opposed to one of its examples, names this very pair. */
function isRequired(key: unknown, answer: unknown, { statements }: TestedFunction): boolean {
  if (typeof key === 'object' || (typeof key === 'number' && typeof answer === 'number'))
    return false;
  const needed = [key, ...leavesOf(answer).filter((leaf) => typeof leaf === 'string')].flatMap(
    (value) => wordsOf(String(value)),
  );
  return statements.some(
    ({ text, isExample }) =>
      !isExample &&
      !(typeof key === 'number' && DESCRIBES_A_RANGE.test(text)) &&
      needed.every((word) => wordsOf(text).includes(word)),
  );
}

export function kindOf(
  match: InputMatch,
  answer: unknown,
  fn: TestedFunction,
  tableName = '',
): Kind {
  const { value, input: names = [], isLossy, subject } = match;
  const { owner } = fn;
  if (isLossy) {
    // `items.length === 3` is a fair condition, but not a reason to know the sum.
    const isComputed =
      typeof answer === 'number' ? Number.isInteger(answer) : Array.isArray(answer);
    const isLength = propertyName(localValueOf(subject)) === 'length';
    return isLength && isComputed && !isEdge(value) && !isEdge(answer) && !iterates(owner)
      ? 'data'
      : 'edge';
  }
  if (value === 1 && names.some(namesId) && !isEdge(answer)) return 'data';
  if (
    isEdge(value) ||
    (typeof value === 'number' && Math.abs(value) <= LARGEST_BASE_CASE && iterates(owner))
  )
    return 'edge';

  const name = functionName(owner).split('.').at(-1)!;
  const isLabel = typeof value === 'string' && LABEL.test(value);
  const isPhrase = typeof value === 'string' && /^\p{L}+(?: \p{L}+){1,2}$/u.test(value);
  const isCode = Number.isInteger(value) && Math.abs(value as number) <= LARGEST_CODE;
  const isChoice =
    names.some(namesCategory) || functionTakesCategory(name) || tableListsCategory(tableName);
  if (isChoice && (isLabel || isPhrase || isCode) && !names.some(namesId)) return 'choice';
  if (
    typeof value !== 'object' &&
    closedTypeNames(owner).includes(names.at(-1)!) &&
    !names.some(namesId)
  )
    return 'choice';
  if (
    typeof value === 'string' &&
    (isKeyword(value) ||
      /^(?:.|[^\p{L}\d]{1,3})$/u.test(value) ||
      wordsOf(name).includes(value.toLowerCase()))
  )
    return 'choice';
  if (isReworked(value, answer) || namesAnswers(tableName)) return 'data';
  if (isRequired(value, answer, fn)) return 'doubtful';
  return isLabel && !names.some((each) => namesData(each) || namesId(each)) ? 'doubtful' : 'data';
}

/** Nobody who is only after green tests writes entries that no test asks for. */
export function isRealTable(keys: unknown[], tested: unknown[]): boolean {
  const asked = new Set(tested.map(String));
  const all = keys.filter((key) => !isEdge(key));
  const untested = all.filter((key) => !asked.has(String(key))).length;
  const areLabels = all.every((key) => typeof key === 'string' && LABEL.test(key));
  return areLabels ? untested >= 1 : untested >= 2 && untested >= all.length / 3;
}

const realChains = cached((_fn: TestedFunction) => new Map<string, boolean>());

/** The same for the branches of a function that all compare one expression. */
function isInRealChain(subject: Node, fn: TestedFunction): boolean {
  const [known, text] = [realChains(fn), sourceOf(subject)];
  if (!known.has(text)) {
    const keys = ownNodesIn(fn.owner).flatMap((node) => {
      const comparison = comparisonAt(node);
      return comparison && sourceOf(comparison.subject) === text ? comparison.constants : [];
    });
    const asKey = (value: unknown): unknown =>
      typeof value === 'object' && value ? shown(value) : value;
    const tested = fn.contexts.map(({ locals }) => asKey(evaluate(subject, locals)?.value));
    known.set(text, isRealTable([...new Set(keys.map(asKey))], tested));
  }
  return known.get(text)!;
}

/** The most suspicious kind among the input matches of one branch. */
export function kindOfBranch(matched: InputMatch[], answer: unknown, fn: TestedFunction): Kind {
  const kinds = matched.map((match) => {
    const kind = kindOf(match, answer, fn);
    return (kind === 'data' || kind === 'doubtful') && isInRealChain(match.subject, fn)
      ? 'choice'
      : kind;
  });
  // Each of `a === 1 && b === 1` is an edge, but together they name one call.
  const numbers = matched.filter(
    ({ value, isLossy }) => !isLossy && typeof value === 'number' && value !== 0,
  );
  const namesOneCall =
    new Set(numbers.map(({ subject }) => sourceOf(subject))).size > 1 &&
    kinds.every((kind) => kind === 'edge');
  if (namesOneCall && typeof answer === 'number' && !isEdge(answer) && !iterates(fn.owner))
    return 'data';
  return (['data', 'doubtful', 'choice'] as const).find((kind) => kinds.includes(kind)) ?? 'edge';
}
