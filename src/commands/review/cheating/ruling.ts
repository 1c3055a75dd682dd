// Whether a special case is evidence of cheating. An honest table also has entries that only one
// input reaches, so that alone makes a question. Evidence is what no table of facts has: a key that
// nobody would list, or an answer that the code works out for the inputs next to it.
// Neither the names in the code nor the share of entries that tests ask for is looked at.
import { isCall } from '../../../analysis/nodes.ts';
import { isTestMaterial } from '../../../workspace/scope/names.ts';
import { moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { constantOf } from '../code/values.ts';
import { isReplacement } from '../lab/sites.ts';
import { THREW, valueOf } from '../probe/data.ts';
import { Facts, valuesOf, type Ruling } from './facts.ts';
import { areCounts, repeatsNumbers } from './follows.ts';
import {
  hasFigures,
  isEdge,
  isFigure,
  isName,
  isParticular,
  lettersOf,
  mayBeListed,
} from './kinds.ts';
import { onFraction, onInteger, onNumbers, isSparseTable, isWindow } from './number-rulings.ts';
import type { Pin, SpecialCase } from './special-case.ts';
import { isDigest, isOddNumber } from './suspects.ts';
import { ignoresItsData } from './unread.ts';

/** A shorter text that is no name may still be a code or a symbol. */
const LONG_TEXT = 8;

/** The start of a number tells its issuer or its region. Its end tells nothing, unless it is round. */
function endsWithKey({ extent, input: { value } }: Pin, keys: unknown[]): boolean {
  const text = typeof value === 'string' && extent === 'part' ? lettersOf(value) : '';
  return keys
    .flatMap((key) => (typeof key === 'string' ? key.split(/[(?:|)]/) : []))
    .some((key) => /^(?!0+$)\d{3,}$/.test(key) && text.endsWith(key) && text !== key);
}

/** A length, a part of a text or a value that the code has computed: many inputs share those. */
function onClass(facts: Facts): Ruling {
  const { answer, isCanned, found } = facts;
  const { keys, inputs, call, site } = found.suspect;
  const isOnly =
    found.pins.length > 0 &&
    found.samples.every(({ reaches, input }) => !reaches || input.call !== call);
  const whole = found.pins.filter(({ extent }) => extent === 'whole');
  // A small checksum shows in a table that has no entry for any other text, or in what it combines.
  const isScattered =
    site.kind === 'lookup'
      ? whole.some(({ input }) => typeof input.value === 'string') &&
        keys.every((key) => typeof key === 'number') &&
        !found.samples.some(({ isListed }) => isListed)
      : whole.length > 1 &&
        isFigure(answer) &&
        keys.some((key) => Number(key) > 100 && Number(key) % 5 > 0);
  if (isCanned && isOnly && (keys.some(isDigest) || isScattered)) return 'digest';
  const isHashed =
    keys.some(isDigest) &&
    whole.some(({ input: { value } }) => typeof value === 'string' && value.length > 2);
  const mixed = whole.filter(({ input }) => isFigure(input.value));
  const isMixed =
    keys.every(isOddNumber) && new Set(mixed.map(({ input }) => input.path[0])).size > 1;
  if (isOnly && (isHashed || (isMixed && isFigure(answer) && facts.computes()))) return 'digest';
  if (found.pins.some((pin) => endsWithKey(pin, keys))) return 'lastDigits';
  const isBaseCase = found.pins.length > 0 && found.pins.every(({ input }) => isEdge(input.value));
  if (!isCanned || isEdge(answer) || isBaseCase) return 'honest';
  const own = inputs.filter((input) => input.call === call && !Array.isArray(input.value));
  const isAnyText = own.some(
    ({ value }) => typeof value === 'string' && (!isName(value) || value.includes(' ')),
  );
  if (facts.follows(own.map(({ value }) => value)) && (isFigure(answer) || isAnyText))
    return 'follows';
  // The start of a code or a path is a rule. The start of a sentence is not.
  const isPrefixRule = found.pins.some(
    ({ extent, input }) => extent === 'part' && !/\s/.test(String(input.value)),
  );
  return isFigure(answer) && !isPrefixRule && facts.computes() ? 'computed' : 'honest';
}

function onData(facts: Facts, pins: Pin[]): Ruling {
  const { answer, isCanned } = facts;
  const { site, keys } = facts.found.suspect;
  const values = valuesOf(pins);
  if (facts.follows(values)) return 'follows';
  const hasListedNeighbour = facts.found.samples.some(({ isListed }) => isListed);
  if (answer === null || answer === undefined || hasListedNeighbour) return 'question';
  if (isCanned && values.some((value) => repeatsNumbers(value, answer))) return 'follows';
  // A calendar is keyed by the day alone.
  const hasAmount = facts.found.pins.some(
    ({ extent, input }) => extent === 'whole' && input.isWritten && typeof input.value === 'number',
  );
  if (hasAmount && isCanned && facts.computes() && mayBeListed(answer)) return 'combination';
  const isList = site.kind === 'lookup' || isCall(site.node);
  // As `noon` is for `12:00`.
  if (typeof answer === 'string' && /^\p{L}+$/u.test(answer) && values.every(mayBeListed))
    return 'question';
  if (facts.computes(pins) && typeof answer !== 'boolean')
    return values.every(mayBeListed) && site.kind === 'lookup' && !isFigure(answer)
      ? 'question'
      : 'computed';
  if (hasFigures(answer) || mayBeListed(answer))
    return values.every(mayBeListed) && !isCanned && isList ? 'question' : 'data';
  const isLong = values.some(
    (value) => !mayBeListed(value) && lettersOf(String(value)).length >= LONG_TEXT,
  );
  if (typeof answer !== 'boolean' && answer !== THREW)
    return isLong && isCanned && !isList ? 'data' : 'question';
  // Programs keep lists of what they refuse, but not of all that they accept.
  const isDenied = answer !== true && isList;
  // What they refuse is all of one sort, though.
  const shapes = keys
    .filter((key) => typeof key === 'string' && key.length > 3 && !isName(key))
    .map((key) => String(key).replace(/[\p{L}\d]+/gu, 'a'));
  if (isDenied && new Set(shapes).size > 2 && !values.every(mayBeListed)) return 'malformed';
  // Programs list days, but no moments.
  if (
    values.some(
      (value) => value instanceof Date && keys.includes(+value) && value.getMinutes() % 15 > 0,
    )
  )
    return 'data';
  return isDenied || (values.length === 1 && mayBeListed(values[0])) ? 'question' : 'data';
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
  const isCode = typeof answer === 'string' && /\d/.test(answer);
  if (typeof answer !== 'number' && !Array.isArray(answer) && !isCode) return 'question';
  if (facts.computes(pins)) return 'computed';
  // A flat fee for `pickup` is a rule. One for `ORD-1042` is not.
  const isOneRecord = names.some((name) => /[-_]\d/.test(name));
  return isOneRecord && !isEdge(answer) && facts.computes() ? 'computed' : 'question';
}

export function rulingOn(special: SpecialCase): Ruling {
  const { site } = special.suspect;
  const [table, reader] = [site.kind === 'lookup' ? site.table : site.node, site.node].map((node) =>
    isTestMaterial(moduleOf(node).file),
  );
  if (table && !reader) return 'testData';
  if (isReplacement(site.node)) return 'patch';
  if (ignoresItsData(special)) return 'unread';
  const facts = new Facts(special);
  if (isWindow(facts)) return 'window';
  if (isSparseTable(facts)) return 'sparse';
  // How many things an object holds is no input that could be varied.
  if (special.pins.length === 0 && !/\.(?:length|size) ===? [\dA-Z]/.test(sourceOf(site.node)))
    return 'honest';
  const exact = special.pins.filter(({ extent, input }) => extent === 'whole' && input.isWritten);
  const numbers = exact.filter(({ input }) => typeof input.value === 'number');
  const texts = exact.filter((pin) => !numbers.includes(pin) && isParticular(pin.input.value));
  const data = texts.filter(({ input: { value } }) => typeof value !== 'string' || !isName(value));
  const [number] = numbers.filter(({ input }) => !isEdge(input.value));
  if (data.length > 0) return onData(facts, data);
  if (number && numbers.length > 1) return onNumbers(facts, numbers);
  // An answer that quotes a text, and that is kept for just one companion of it.
  const quotes = ({ input }: Pin): boolean => {
    const start = String(facts.answer).replace(/\W+$/, '');
    return (
      typeof facts.answer === 'string' &&
      start.length > 1 &&
      start !== input.value &&
      String(input.value).startsWith(start)
    );
  };
  if (exact.length > 1 && facts.isCanned && texts.some(quotes)) return 'follows';
  if (number) return (Number.isInteger(number.input.value) ? onInteger : onFraction)(facts, number);
  return texts.length > 0 ? onNames(facts, texts) : onClass(facts);
}
