// The constants and names around a mutant, from which inputs that matter to it can be made.
import type { Node } from '@babel/types';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { PlacedMutant } from '../../../model/mutant.ts';
import { boundNames, isCall, propertyName } from '../../../analysis/nodes.ts';
import { parse } from '../../../analysis/parse.ts';
import { endOf, isFunction, rootPath, startOf, walk, type Path } from '../../../analysis/path.ts';
import { Lines, textOf } from '../../../analysis/text.ts';
import { referencesTo } from './names.ts';
import type { Random } from './random.ts';
import { samplesOf, stringsBetween } from './regex-samples.ts';
import { fieldNameOf } from './shape.ts';

const MAX_WORDS = 60;
const MAX_WORD_LENGTH = 30;

/** Each list starts with what is nearest to the mutant. */
export interface Vocabulary {
  strings: string[];
  numbers: number[];
  /** Of properties that the code reads. */
  keys: string[];
  /** Of the functions that hold the mutant, or call one that does. */
  callers: string[];
  /** The coverage probes near the mutant, each with its nearness from 0 to 1. */
  nearbyProbes: Map<number, number>;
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
  readonly #paths: Path[] = [];
  readonly #probes: { probe: number; offset: number }[];
  /** The values of top-level variables. */
  readonly #constants = new Map<string, Node>();

  constructor({ file, source, coverageMap }: InstrumentedFile) {
    this.#source = source;
    walk(rootPath(parse(file, source).program), (path) => {
      const { node, parent } = path;
      if (/^(?:Import|TSType|TSInterface)/.test(node.type)) return false;
      const isTopLevel = /^(?:Program|Export)/.test(parent?.parent?.node.type ?? '');
      if (node.type === 'VariableDeclarator' && node.init && isTopLevel && !isFunction(node.init))
        for (const name of boundNames(node.id)) this.#constants.set(name, node.init);
      return this.#paths.push(path) > 0;
    });
    const lines = new Lines(source);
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
    return {
      strings: firstOf([...between, ...strings].filter((it) => it.length <= MAX_WORD_LENGTH)),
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

  #callersOf(names: string[]): string[] {
    const callers = new Set(names);
    for (const name of callers) {
      if (callers.size > 20) break;
      for (const path of this.#paths) {
        const isUse = path.node.type === 'Identifier' && path.node.name === name;
        if (isUse) for (const caller of namesAround(path)) callers.add(caller);
      }
    }
    return [...callers];
  }
}
