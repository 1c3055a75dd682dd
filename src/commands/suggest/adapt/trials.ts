// Scenarios that have been run, and what each has shown about the mutants.
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Vocabulary } from '../inputs/vocabulary.ts';
import type { Target } from '../targets.ts';
import { ACCIDENT, isFailure, messageIn, SENSELESS } from '../worker/differences.ts';
import { decode, type Observation, type Trace } from '../worker/observation.ts';
import type { Bench } from './bench.ts';
import { isRoundabout } from './check.ts';
import { checksAgainst, fails, type Original } from './checks.ts';
import type { Scenario } from './scenario.ts';
import { OTHER_METHOD } from './variations.ts';
import type { Suite } from './suite.ts';

const MAX_KILLERS = 6;

/** A scenario with its run on the original. */
export interface Run {
  scenario: Scenario;
  /** The run of the scenario that it was varied from, and that of the project's own test. */
  parent: Run | undefined;
  base: Run | undefined;
  seen: Observation;
  digest: string;
  trace: Trace;
  reached: Set<number>;
  infected: Set<number>;
  probes: Set<number>;
  again?: Observation;
  /** The mutants that it was run with, and what showed if that was anything else. */
  mutated: Map<Aim, Observation | undefined>;
}

/** Where adapting tests stands for one mutant. */
export interface Aim {
  target: Target;
  words: Vocabulary;
  suites: Suite[];
  /** The runs in which an assertion tells it apart, the best first. */
  killers: { run: Run; cost: number }[];
  /** The scenarios that were made for it, those that reached it, and those that were run with it. */
  inputs: number;
  reached: number;
  compared: number;
  nearest?: Run;
  obstacle?: string;
  /** The likely changes have all been tried. */
  hasHadTurn?: boolean;
  /** There is nothing left to try. */
  isExhausted: boolean;
}

export const originalOf = ({ scenario, seen, again }: Run): Original => ({
  scenario,
  seen,
  again: again!,
});

function isUsable({ changes }: Scenario, { ending, value }: Observation): boolean {
  if (ending === 'hangs' || ending === 'breaks') return false;
  const text = (isFailure(ending) ? JSON.stringify(messageIn(value)) : value.text) ?? '';
  return changes.length === 0 || !(ACCIDENT.test(text) || SENSELESS.test(text));
}

export interface Proposed {
  scenario: Scenario;
  parent?: Run;
  /** The mutant that it was made for. */
  aim?: Aim;
}

/** Runs scenarios on the original. Those that make no sense there are left out. */
export async function runOriginals<Own extends Proposed>(
  bench: Bench,
  list: Own[],
): Promise<Map<Own, Run>> {
  const results = await bench.run(
    list.map((own) => ({ own, scenario: own.scenario, on: 'original' as const })),
  );
  const runs = new Map<Own, Run>();
  for (const [{ own }, { digest, observation, trace: traced, obstacle }] of results) {
    const { scenario, parent, aim } = own;
    if (obstacle && aim) aim.obstacle ??= obstacle;
    const seen = decode<Observation>(observation!);
    if (obstacle || !traced || !isUsable(scenario, seen)) continue;
    const trace = decode<Trace>(traced);
    const [reached, infected] = [new Set(trace.reached), new Set(trace.infected)];
    const probes = new Set(trace.probes.map(([probe]) => probe));
    const base = parent && (parent.base ?? parent);
    runs.set(own, {
      scenario,
      parent,
      base,
      seen,
      digest,
      trace,
      reached,
      infected,
      probes,
      mutated: new Map(),
    });
  }
  return runs;
}

/** What telling a mutant apart in a run costs the reader. Undefined where no assertion does. */
export function costOf(run: Run, aim: Aim): number | undefined {
  const other = run.mutated.get(aim);
  const [check] = other && run.again ? checksAgainst(originalOf(run), other) : [];
  if (!check) return undefined;
  const isIndirect = other!.ending === 'hangs' || other!.ending === 'breaks';
  const isVague = /^(?:not\.)?toThrow\(\)$/.test(check.matcher) || isRoundabout(check);
  const { base, scenario } = run;
  const heldBefore = base && scenario.oddness > 0.5 && !fails(check, originalOf(run), base.seen);
  const isUntold = run.scenario.changes.some(({ clause, oddness }) => !clause && oddness > 0.9);
  // A title would put down to the change an error that the test had without it.
  const isMisleading =
    isFailure(run.seen.ending) &&
    run.base?.seen.ending === run.seen.ending &&
    messageIn(run.base.seen.value) === messageIn(run.seen.value) &&
    !run.scenario.changes.some(({ key }) => key === OTHER_METHOD);
  return (
    run.scenario.cost +
    120 * Number(isMisleading) +
    8 * check.path.length +
    check.matcher.length / 16 +
    150 * Number(isIndirect) +
    60 *
      (Number(isVague) +
        Number(heldBefore === true) +
        Number(isUntold) +
        Number(check.kind === 'state'))
  );
}

/** Runs each scenario with its mutant, and where that shows, the original once more. */
export async function compare(bench: Bench, pairs: [Run, Aim][]): Promise<void> {
  const orders = pairs
    .filter(([run, aim]) => !run.mutated.has(aim))
    .map(([run, aim]) => ({
      run,
      aim,
      scenario: run.scenario,
      on: aim.target.mutant,
      known: run.digest,
    }));
  const differing: typeof orders = [];
  for (const [order, { observation, obstacle }] of await bench.run(orders)) {
    const other = observation && !obstacle ? decode<Observation>(observation) : undefined;
    order.run.mutated.set(order.aim, other);
    order.aim.compared++;
    if (other) differing.push(order);
  }
  const unconfirmed = [...new Set(differing.map(({ run }) => run))].filter(({ again }) => !again);
  const repeats = await bench.run(
    unconfirmed.map((run) => ({
      run,
      scenario: run.scenario,
      on: 'elsewhere' as const,
      known: run.digest,
    })),
  );
  for (const [{ run }, { observation }] of repeats)
    run.again = observation ? decode<Observation>(observation) : run.seen;

  for (const [aim, own] of groupedBy(differing, (it) => it.aim)) {
    for (const { run } of own) {
      const cost = costOf(run, aim);
      if (cost === undefined) run.mutated.set(aim, undefined);
      else aim.killers.push({ run, cost });
    }
    aim.killers = aim.killers.toSorted((a, b) => a.cost - b.cost).slice(0, MAX_KILLERS);
  }
}
