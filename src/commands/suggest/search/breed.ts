// Makes the next programs to try against one mutant.
import { propertyName } from '../../../analysis/nodes.ts';
import type { Catalog, Export } from '../inputs/catalog.ts';
import { awaitResult, expose, goOn, lookLater, rearrange } from '../inputs/extend.ts';
import { isCallOrNew, Program } from '../inputs/program.ts';
import { argumentsFit } from '../inputs/shape.ts';
import type { Values } from '../inputs/values.ts';
import { Varier } from '../inputs/vary.ts';
import type { Receiver } from '../worker/protocol.ts';
import type { CorpusEntry } from './corpus.ts';

/** How often a program goes against a declared type, or reaches for a private member. */
export function violationsOf({ paths }: Program, catalog: Catalog): number {
  return paths.filter(({ node }) => {
    if (!isCallOrNew(node)) return propertyName(node)?.startsWith('_');
    const signatures = catalog.signaturesAt(node);
    return signatures.length > 0 && !signatures.some((it) => argumentsFit(node.arguments, it));
  }).length;
}

/** A call of an export, or for one that is no function just its name, to find its methods. */
export function startFrom(item: Export, values: Values, calls = true): Program | undefined {
  const isCallable = values.catalog.isClass(item.name) || values.catalog.signaturesOf(item.name)[0];
  const text = calls && isCallable ? values.invocation(item) : values.use(item);
  return Program.from(`${text};`, values.imports);
}

export interface Population {
  values: Values;
  mockApi: string;
  /** The programs near the mutant, and all of its group's. */
  near: CorpusEntry[];
  all: CorpusEntry[];
  /** The exports of the mutant's file. */
  exports: Export[];
}

function childOf(parent: CorpusEntry, population: Population): Program | undefined {
  const { values, near, all } = population;
  const { random } = values;
  const donor = (): Program => random.pick(near[0] && random.chance(0.7) ? near : all).program;
  let program: Program | undefined = parent.program;
  let receivers: Receiver[] = parent.receivers;
  for (let steps = random.pick([1, 1, 1, 2, 2, 3, 4]); program && steps > 0; steps--) {
    const current: Program = program;
    const extend = parent.ending === 'resolves' && current === parent.program ? awaitResult : goOn;
    const next = random.weighted<() => Program | undefined>([
      [10, () => new Varier(current, { values, donor }).vary()],
      [receivers.length > 0 ? 5 : 0, () => extend(current, receivers, population)],
      [0.8, () => expose(current, population)],
      [current.text.includes('.fn(') ? 1.5 : 0, () => lookLater(current, population)],
      [current.setUp.length > 0 ? 1 : 0, () => rearrange(current, population)],
    ])();
    if (next && next.setUp.length > current.setUp.length) {
      // What was the result may now have a name.
      const name = next.variables.find((it) => !current.variables.includes(it));
      receivers = receivers.flatMap((it) =>
        (it.variable ?? name) ? { ...it, variable: it.variable ?? name } : [],
      );
    }
    program = next ?? current;
  }
  return program;
}

export function breed(count: number, population: Population, seen: Set<string>): Program[] {
  const { values, near, all, exports } = population;
  const { random, catalog, words } = values;
  const leading = exports.filter(({ name }) => words.callers.includes(name));
  const programs: Program[] = [];
  for (let attempt = 0; attempt < 3 * count && programs.length < count; attempt++) {
    const startsAnew = exports.length > 0 && random.chance(near.length > 0 ? 0.1 : 0.7);
    const parent = near[0] && random.chance(0.95) ? random.pickEarly(near) : random.pick(all);
    const program =
      startsAnew || !parent
        ? exports[0] &&
          startFrom(random.pick(leading[0] && random.chance(0.8) ? leading : exports), values)
        : childOf(parent, population);
    if (!program || seen.has(program.text)) continue;
    seen.add(program.text);
    if (violationsOf(program, catalog) === 0) programs.push(program);
  }
  return programs;
}
