// The constants and names around a mutant, from which inputs that matter to it can be made.
import type { Node } from '@babel/types';
import { importOf, localValueOf } from '../../../analysis/modules/definitions.ts';
import {
  ancestorsOf,
  functionAround,
  keyOf,
  Module,
  parentOf,
  sourceOf,
} from '../../../analysis/modules/module.ts';
import { boundNames, isComparison, propertyName } from '../../../analysis/nodes.ts';
import { endOf, isFunction, nodesIn, pathsIn, startOf, type Path } from '../../../analysis/path.ts';
import { fieldNameOf } from '../../../analysis/types/shape.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { cached } from '../../../model/memoized.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import { edited, isTypeOnly, methodOf } from '../scenario/syntax.ts';
import { numberIn } from '../vary/measures.ts';
import type { Picker } from '../vary/random.ts';
import type { Catalog } from './catalog.ts';
import { contrastOf, samplesOf, type Contrast } from './regex-samples.ts';

const MAX_CALLERS = 20;
const MAX_WORDS = 60;
const MAX_WORD_LENGTH = 30;
const MAX_NODES = 1500;
/** In nodes, and in characters. */
const NEAR = 250;
const SEARCHES = /^(?:includes|has|indexOf|startsWith|endsWith|split)$/;

/** Each list starts with what is nearest to the mutant. */
export interface Vocabulary {
  /** The strings that the code compares something with, or that its patterns match. */
  expected: string[];
  /** For a mutant of a regular expression. */
  pattern?: Contrast;
  numbers: number[];
  /** The source around the mutant, and around the uses of a constant that holds it. */
  code: string;
  /** The names of the properties that the code reads. */
  keys: string[];
  /** The names of the functions that hold the mutant, or call one that does. */
  callers: string[];
  /** The mutants in the functions that hold or use it, each with its nearness from 0 to 1. */
  nearbyMutants: Map<number, number>;
}

const holds = (node: Node, offset: number): boolean =>
  startOf(node) <= offset && offset < endOf(node);

const firstOf = <Word>(words: Word[]): Word[] =>
  [...new Set(words)].filter((it) => String(it).length <= MAX_WORD_LENGTH).slice(0, MAX_WORDS);

const namesAround = (node: Node): string[] =>
  [node, ...ancestorsOf(node)].flatMap((it) =>
    'id' in it && it.id ? boundNames(it.id) : (fieldNameOf(it) ?? []),
  );

const codeOf = cached(({ file, source }: InstrumentedFile) => {
  const isCode = ({ node }: Path): boolean =>
    !isTypeOnly(node) && node.type !== 'ImportDeclaration';
  const nodes = pathsIn(new Module(file, source).program, isCode).map(({ node }) => node);
  const byName = groupedBy(nodes, (it) => it.type === 'Identifier' && it.name);
  return { nodes, usesOf: (name: string): Node[] => byName.get(name) ?? [] };
});

/** The value of a top-level constant, or else the node itself. */
function constantAt(node: Node): Node {
  const value = node.type === 'Identifier' ? localValueOf(node) : node;
  return isFunction(value) || functionAround(value) ? node : value;
}

function isCompared(node: Node): boolean {
  const holder = parentOf(node) ?? node;
  if (isComparison(holder)) return holder.left.type !== 'UnaryExpression';
  return holder.type === 'SwitchCase' || SEARCHES.test(methodOf(holder));
}

export function vocabularyOf(
  file: InstrumentedFile,
  { edit }: PlacedMutant,
  catalog: Catalog,
  pick: Picker,
): Vocabulary {
  const { nodes, usesOf } = codeOf(file);
  const here = nodes.filter((it) => holds(it, edit.start)).slice(-1);
  // A constant matters where it is used.
  const uses = here
    .filter((it) => !isFunction(it) && !functionAround(it))
    .flatMap(namesAround)
    .flatMap(usesOf);
  const centres = [edit.start, ...uses.map(startOf)];
  const distanceTo = (offset: number): number =>
    Math.min(...centres.map((centre) => Math.abs(offset - centre)));
  const nearest = nodes
    .map((node) => ({ node, distance: distanceTo(startOf(node)) }))
    .toSorted((a, b) => a.distance - b.distance)
    .slice(0, MAX_NODES)
    .map(({ node }) => node);
  const stringsAt = (node: Node | null): string[] => {
    if (node?.type === 'RegExpLiteral') return samplesOf(sourceOf(node), 3, pick);
    return node?.type === 'StringLiteral' ? [node.value] : [];
  };
  const expected = nearest.slice(0, NEAR).flatMap<Node | null>((node) => {
    const imported = importOf(node) && catalog.exportNamed(sourceOf(node))?.definition;
    if (imported) return isFunction(imported) ? [] : nodesIn(imported).map(constantAt);
    const value = constantAt(node);
    const isExpected = value.type === 'RegExpLiteral' || isCompared(node);
    return value.type === 'ArrayExpression' ? value.elements : isExpected ? value : [];
  });
  const regex = here.find((it) => it.type === 'RegExpLiteral');
  const pattern = regex && contrastOf(sourceOf(regex), edited(regex, edit), pick);
  const callers = new Set([...here, ...uses].flatMap(namesAround));
  for (const name of callers)
    if (callers.size <= MAX_CALLERS)
      for (const caller of usesOf(name).flatMap(namesAround)) callers.add(caller);
  const functions = nodes.filter(
    (it) => isFunction(it) && centres.some((centre) => holds(it, centre)),
  );
  const keys = nearest
    .filter((it) => keyOf(it) !== 'callee')
    .map((it) => (parentOf(it)?.type === 'ObjectPattern' ? fieldNameOf(it) : propertyName(it)));
  return {
    pattern,
    expected: firstOf(expected.flatMap(stringsAt)),
    numbers: firstOf(nearest.flatMap((it) => numberIn(constantAt(it)) ?? [])),
    code: centres
      .slice(0, 4)
      .map((centre) => file.source.slice(Math.max(0, centre - NEAR), centre + NEAR))
      .join('\n'),
    keys: firstOf(keys.flatMap((it) => (!it || it === 'length' || it === 'prototype' ? [] : it))),
    callers: [...callers],
    nearbyMutants: new Map(
      file.mutants
        .filter((it) => functions.some((own) => holds(own, it.edit.start)))
        .map((it) => [it.index, 1 / (1 + distanceTo(it.edit.start) / 80) ** 2]),
    ),
  };
}
