import { RegExpParser, type AST } from '@eslint-community/regexpp';
import type { Picker } from '../vary/random.ts';

/** Ordinary characters first, since the first few that fit are used. */
const ALPHABET = [...'a1b2xA0 -_.,/:@#!Z9\t\n'];
const MAX_CHOICES = 4;
const MAX_LENGTH = 20;

function characterOf(node: AST.Node, flags: string, pick: Picker): string {
  const pattern = new RegExp(`^${node.raw}$`, flags.replace(/[gy]/g, ''));
  const fitting = ALPHABET.filter((character) => pattern.test(character)).slice(0, MAX_CHOICES);
  const isListed = node.type === 'CharacterClass' && !node.negate && node.elements.length > 0;
  if (!isListed || (fitting.length > 0 && pick([true, false]))) return pick(fitting) ?? '';
  return sample(pick<AST.Node>(node.elements), flags, pick);
}

function sample(node: AST.Node, flags: string, pick: Picker): string {
  const inner = (child: AST.Node): string => sample(child, flags, pick);
  switch (node.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup':
      return inner(pick(node.alternatives));
    case 'Alternative':
      return node.elements.map(inner).join('');
    case 'Quantifier': {
      const count = Math.min(node.min + pick([0, 0, 1, 1, 2]), node.max, 40);
      return Array.from({ length: count }, () => inner(node.element)).join('');
    }
    case 'Character':
      return String.fromCodePoint(node.value);
    case 'CharacterClassRange':
      return inner(pick([node.min, node.max]));
    case 'CharacterClass':
    case 'CharacterSet':
      return characterOf(node, flags, pick);
    case 'Assertion':
      return node.kind === 'lookahead' && !node.negate ? inner(pick(node.alternatives)) : '';
    default:
      return '';
  }
}

/** Short strings that a regular expression, given as a literal, is likely to match. */
export function samplesOf(literal: string, count: number, pick: Picker): string[] {
  try {
    const { pattern, flags } = new RegExpParser().parseLiteral(literal);
    return [...new Set(Array.from({ length: count }, () => sample(pattern, flags.raw, pick)))];
  } catch {
    return [];
  }
}

/** Makes a function that gives what a regular expression, given as a literal, finds in a text. */
function matcherOf(literal: string): (text: string) => string | undefined {
  const end = literal.lastIndexOf('/');
  try {
    const pattern = new RegExp(literal.slice(1, end), literal.slice(end + 1).replace(/[gy]/g, ''));
    return (text) => pattern.exec(text)?.join('\n');
  } catch {
    return () => undefined;
  }
}

/** How a regular expression and its mutant differ. */
export interface Contrast {
  /** Short strings that the two treat differently, the most ordinary first. */
  between: string[];
  matches(text: string): boolean;
  differsOn(text: string): boolean;
}

export function contrastOf(first: string, second: string, pick: Picker): Contrast {
  const [matchFirst, matchSecond] = [matcherOf(first), matcherOf(second)];
  const differsOn = (text: string): boolean => matchFirst(text) !== matchSecond(text);
  const matches = (text: string): boolean => matchFirst(text) !== undefined;
  /** Without the characters that do not matter, and with 1 for the digits that do not. */
  const simplified = (text: string): string => {
    const simpler = [...text]
      .flatMap((it, at, all) => [all.toSpliced(at, 1), all.with(at, it.replace(/\d/, '1'))])
      .map((characters) => characters.join(''))
      .find(
        (it) => it !== text && /^\w/.test(it) && differsOn(it) && matches(it) === matches(text),
      );
    return simpler ? simplified(simpler) : text;
  };
  const samples = [first, second]
    .flatMap((literal) => samplesOf(literal, 60, pick))
    .flatMap((text) => [text, `x${text}`, `${text}x`])
    .filter((text) => text.length <= MAX_LENGTH && differsOn(text));
  const between = [...new Set(samples.map(simplified))].toSorted((a, b) => a.length - b.length);
  return { between, differsOn, matches };
}
