// The constants and names around a mutant, from which inputs that matter to it can be made.
import type { Node } from '@babel/types';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import { boundNames, isCall, isComparison, propertyName } from '../../../analysis/nodes.ts';
import { parse } from '../../../analysis/parse.ts';
import { endOf, isFunction, rootPath, startOf, walk, type Path } from '../../../analysis/path.ts';
import { Lines, textOf } from '../../../analysis/text.ts';
import { referencesTo } from './names.ts';
import type { Random } from './random.ts';
import { matcherOf, samplesOf, stringsBetween } from './regex-samples.ts';
import { fieldNameOf } from './shape.ts';

export const MAX_CALLERS = 20;
const MAX_WORDS = 60;
const MAX_WORD_LENGTH = 30;
/** In nodes, and in characters. */
const NEAR = 250;
const SEARCHES = /^(?:includes|has|indexOf|startsWith|endsWith|split)$/;

/** Each list starts with what is nearest to the mutant. */
export interface Vocabulary {
  strings: string[];
  /** Those of them that the code compares something with, or that its patterns match. */
  expected: string[];
  /** For a mutant of a regular expression: strings that tell the two apart, and tests of others. */
  pattern?: { between: string[]; matches(text: string): boolean; differsOn(text: string): boolean };
  numbers: number[];
  /** The source around the mutant, and around the uses of a constant that holds it. */
  code: string;
  /** Of properties that the code reads. */
  keys: string[];
  /** Of the functions that hold the mutant, or call one that does. */
  callers: string[];
  /** The coverage probes near the mutant, each with its nearness from 0 to 1. */
  nearbyProbes: Map<number, number>;
  /** The mutants on its line, and on those that use a constant that holds it. */
  nearbyMutants: number[];
}

const holds = (node: Node, offset: number): boolean =>
  startOf(node) <= offset && offset < endOf(node);
const firstOf = <T>(items: T[]): T[] => [...new Set(items)].slice(0, MAX_WORDS);

function namesAround(path: Path | undefined): string[] {
  if (!path) return [];
  const { node } = path;
  const id = (node as { id?: Node | null }).id ?? null;
  return [...boundNames(id), ...[fieldNameOf(node) ?? []].flat(), ...namesAround(path.parent)];
}

export class Neighbourhood {
  readonly #source: string;
  readonly #mutants: PlacedMutant[];
  readonly #lines: Lines;
  readonly #paths: Path[] = [];
  readonly #probes: { probe: number; offset: number }[];
  /** The values of top-level variables. */
  readonly #constants = new Map<string, Node>();

  constructor({ file, source, coverageMap, mutants }: InstrumentedFile) {
    this.#mutants = mutants;
    this.#source = source;
    walk(rootPath(parse(file, source).program), (path) => {
      const { node, parent } = path;
      if (/^(?:Import|TSType|TSInterface)/.test(node.type)) return false;
      const isTopLevel = /^(?:Program|Export)/.test(parent?.parent?.node.type ?? '');
      if (node.type === 'VariableDeclarator' && node.init && isTopLevel && !isFunction(node.init))
        for (const name of boundNames(node.id)) this.#constants.set(name, node.init);
      return this.#paths.push(path) > 0;
    });
    const lines = (this.#lines = new Lines(source));
    this.#probes = Object.entries(coverageMap.statementMap).map(([probe, { start }]) => ({
      probe: Number(probe),
      offset: lines.offsetAt({ line: start.line, column: start.column + 1 }),
    }));
  }

  vocabularyOf({ edit }: PlacedMutant, random: Random): Vocabulary {
    const around = this.#paths.filter(({ node }) => holds(node, edit.start));
    const here = around.at(-1);
    // A constant matters where it is used.
    const uses = around.some(({ node }) => isFunction(node))
      ? []
      : namesAround(here).flatMap((name) => referencesTo(name, this.#paths));
    const centres = [edit.start, ...uses.map(({ node }) => startOf(node))];
    const distanceTo = (offset: number): number =>
      Math.min(...centres.map((centre) => Math.abs(offset - centre)));
    const nearest = this.#paths
      .map((path) => ({ path, distance: distanceTo(startOf(path.node)) }))
      .toSorted((a, b) => a.distance - b.distance)
      .slice(0, 1500)
      .map(({ path }) => path);

    const nodes = nearest.flatMap(({ node }) => {
      const constant = node.type === 'Identifier' && this.#constants.get(node.name);
      if (!constant) return [node];
      const inside: Node[] = [];
      walk(rootPath(constant), (path) => inside.push(path.node) < 100);
      return inside;
    });
    const regex = here?.node.type === 'RegExpLiteral' ? here.node : undefined;
    const mutated =
      regex &&
      this.#source.slice(startOf(regex), edit.start) +
        edit.text +
        this.#source.slice(edit.end, endOf(regex));
    const strings = [...new Set(nodes)].flatMap((node) => {
      if (node.type === 'RegExpLiteral') return samplesOf(textOf(this.#source, node), 6, random);
      return node.type === 'StringLiteral' ? [node.value] : [];
    });
    const between = regex ? stringsBetween(textOf(this.#source, regex), mutated!, random) : [];
    const functions = this.#paths.filter(
      ({ node }) => isFunction(node) && centres.some((centre) => holds(node, centre)),
    );
    const lines = new Set(centres.map((centre) => this.#lines.positionAt(centre).line));
    const [original, changed] = regex ? [textOf(this.#source, regex), mutated!].map(matcherOf) : [];
    return {
      pattern: original && {
        between,
        matches: (text) => original(text) !== undefined,
        differsOn: (text) => original(text) !== changed!(text),
      },
      nearbyMutants: this.#mutants.flatMap(({ location, index }) =>
        lines.has(location.start.line) ? index : [],
      ),
      strings: firstOf([...between, ...strings].filter((it) => it.length <= MAX_WORD_LENGTH)),
      expected: firstOf(
        nearest
          .slice(0, NEAR)
          .flatMap((it) => this.#expectedAt(it, random))
          .filter((it) => it.length <= MAX_WORD_LENGTH),
      ),
      code: centres
        .slice(0, 4)
        .map((centre) => this.#source.slice(Math.max(0, centre - NEAR), centre + NEAR))
        .join('\n'),
      numbers: firstOf(nodes.flatMap((node) => (node.type === 'NumericLiteral' ? node.value : []))),
      keys: firstOf(
        nearest.flatMap(({ node, parent, key }) => {
          if (parent?.node.type === 'ObjectPattern') return fieldNameOf(node) ?? [];
          return key === 'callee' && isCall(parent?.node) ? [] : (propertyName(node) ?? []);
        }),
      ).filter((key) => key !== 'length' && key !== 'prototype'),
      callers: this.#callersOf([here, ...uses].flatMap(namesAround)),
      nearbyProbes: new Map(
        this.#probes
          .filter(({ offset }) => functions.some(({ node }) => holds(node, offset)))
          .map(({ probe, offset }) => [probe, 1 / (1 + distanceTo(offset) / 80)]),
      ),
    };
  }

  #expectedAt({ node, parent }: Path, random: Random): string[] {
    const value = (node.type === 'Identifier' && this.#constants.get(node.name)) || node;
    if (value.type === 'RegExpLiteral') return samplesOf(textOf(this.#source, value), 3, random);
    const holder = parent?.node;
    const isCompared =
      holder?.type === 'SwitchCase' ||
      (holder && isComparison(holder) && holder.left.type !== 'UnaryExpression') ||
      (isCall(holder) && SEARCHES.test(propertyName(holder.callee) ?? ''));
    const items = value.type === 'ArrayExpression' ? value.elements : isCompared ? [value] : [];
    return items.flatMap((item) => (item?.type === 'StringLiteral' ? item.value : []));
  }

  #callersOf(names: string[]): string[] {
    const callers = new Set(names);
    for (const name of callers) {
      if (callers.size > MAX_CALLERS) break;
      for (const path of this.#paths) {
        const isUse = path.node.type === 'Identifier' && path.node.name === name;
        if (isUse) for (const caller of namesAround(path)) callers.add(caller);
      }
    }
    return [...callers];
  }
}
