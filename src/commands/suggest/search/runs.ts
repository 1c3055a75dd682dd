// Scenarios that have been run, and what each has shown about the mutants.
import type { PlacedMutant } from '../../../model/mutant.ts';
import type { Original } from '../checks/checks.ts';
import { ACCIDENT, SENSELESS } from '../checks/differences.ts';
import { messageIn, observationOf, statusIn, type Observation } from '../checks/snapshot.ts';
import type { Vocabulary } from '../code/vocabulary.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Suite } from '../scenario/suite.ts';
import type { Target } from '../targets.ts';
import { isFailing, OTHER_METHOD } from '../vary/variations.ts';
import { isFailure, type Trace } from '../worker/protocol.ts';
import type { ScenarioRunner } from './runner.ts';

const SERVER_ERROR = '500';
/** A run that takes this much longer than the one that it comes from counts as hanging. */
const PATIENCE = { factor: 5, milliseconds: 250 };

/** A scenario with its run on the original. */
export interface Run extends Original {
  /** The run of the scenario that this one was varied from. */
  parent: Run | undefined;
  /** The run of the scenario without any change. */
  base: Run | undefined;
  digest: string;
  patience: number;
  trace: Trace;
  reached: Set<number>;
  infected: Set<number>;
  /** The mocks that no earlier test of the same function calls. */
  firstCalled: Set<string>;
  /** Whether a mutant must be on while the scenario's file loads. */
  actsAtLoad(mutant: PlacedMutant): boolean;
  /** The project's test that is most like this run, and so the place for a test of it. */
  neighbour?: Scenario;
  /** The second run is made only once a mutant shows. Until then `again` is the first. */
  isRepeated?: boolean;
  /** The mutants that were on in it, and what showed if an assertion could tell that apart. */
  mutated: Map<MutantSearch, Observation | undefined>;
}

/** Where the search for a test stands for one mutant. */
export interface MutantSearch {
  target: Target;
  words: Vocabulary;
  /** The test files that its scenarios come from, the nearest first. */
  suites: Suite[];
  /** The runs in which an assertion tells the mutant apart, the best first. */
  killers: { run: Run; other: Observation; cost: number }[];
  /** How many scenarios were made for the mutant, and how many were run with it. */
  counts: { inputs: number; compared: number };
  nearest?: Run;
  isReached?: boolean;
  /** Why some scenarios that reach the mutant do not count, such as "uses the network". */
  obstacle?: string;
  /** Why the nearest test file could not be run. */
  breakdown?: string;
  /** Why the last test that was written for the mutant was not proven. */
  failure?: string;
  /** There is nothing left to try. */
  isExhausted: boolean;
}

/** A changed input must not crash the code, nor fail an assertion that the test holds itself. */
function makesSense(scenario: Scenario, seen: Observation, base: Run | undefined): boolean {
  const { ending, value, errorClass = '' } = seen;
  if (ending === 'hangs' || ending === 'breaks') return false;
  if (scenario.isAsWritten) return true;
  const text = (isFailure(ending) ? JSON.stringify(messageIn(value)) : value.text) ?? '';
  const crashes = statusIn(seen) === SERVER_ERROR && !scenario.changes.some(isFailing);
  const isAccident = ACCIDENT.test(text) || errorClass.endsWith('AssertionError');
  // A title would put down to the change an error that the test had without it.
  const isMisleading =
    isFailure(ending) &&
    base?.seen.ending === ending &&
    messageIn(base.seen.value) === messageIn(value) &&
    scenario.changes.every((it) => it.key !== OTHER_METHOD);
  // A made-up call that fails in a library has mostly met the machine's lack of a set-up.
  const { isNew, catalog } = scenario.suite;
  const message = messageIn(value)?.toLowerCase() ?? '';
  const isOwn = (it: string): boolean =>
    it === message || (/\w{3} /.test(it) && message.includes(it));
  const isForeign =
    isNew &&
    isFailure(ending) &&
    !catalog.classes.has(errorClass) &&
    ![...catalog.strings].some(isOwn);
  return !crashes && !isForeign && !isAccident && !isMisleading && !SENSELESS.test(text);
}

/** Runs scenarios on the original. Those that make no sense there are left out. */
export async function runOriginals<Own extends { scenario: Scenario; parent?: Run }>(
  runner: ScenarioRunner,
  list: Own[],
  searches: MutantSearch[],
): Promise<Map<Own, Run>> {
  const orders = list.map((own) => ({
    own,
    scenario: own.scenario,
    patience: own.parent?.patience,
    on: 'original' as const,
  }));
  const runs = new Map<Own, Run>();
  for (const [{ own }, result] of await runner.run(orders)) {
    const { digest, report, trace, obstacle, milliseconds } = result;
    const { scenario, parent } = own;
    const base = parent?.base ?? parent;
    for (const it of obstacle ? searches : [])
      if (trace?.reached.includes(it.target.mutant.index) ?? it.suites[0] === scenario.suite)
        it.obstacle ??= obstacle;
    const seen = report && observationOf(report);
    if (obstacle || !trace || !seen || !makesSense(scenario, seen, base)) continue;
    runs.set(own, {
      scenario,
      parent,
      base,
      seen,
      again: seen,
      digest,
      patience: PATIENCE.milliseconds + PATIENCE.factor * milliseconds,
      trace,
      reached: new Set(trace.reached),
      infected: new Set(trace.infected),
      actsAtLoad: (mutant) => runner.actsAtLoad(mutant, scenario.suite),
      firstCalled: new Set(),
      mutated: new Map(),
    });
  }
  return runs;
}
