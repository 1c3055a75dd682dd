// Chooses few scenarios, and few assertions in each, that between them kill all that can be killed.
import type { Check } from '../checks/check.ts';
import { fails } from '../checks/checks.ts';
import type { Observation } from '../checks/snapshot.ts';
import { checksFor } from '../search/kills.ts';
import type { MutantSearch, Run } from '../search/runs.ts';

const MAX_CHECKS = 3;
/** What a new test costs its reader, beyond an assertion or a row. */
const COST_OF_TEST = 50;

/** `assertion` goes into the test itself, `row` into its table, and `test` beside it. */
export type Form = 'assertion' | 'row' | 'test';

export interface Example {
  run: Run;
  form: Form;
  checks: [Check, ...Check[]];
  /** The mutant that the example was made for, and what showed with it. */
  search: MutantSearch;
  other: Observation;
  kills: MutantSearch[];
}

function isKilledBy(run: Run, checks: Check[], search: MutantSearch): boolean {
  const other = run.mutated.get(search);
  return other !== undefined && checks.some((check) => fails(check, run, other));
}

/** A check on a whole value makes those on its parts needless. */
const covers = (whole: Check, part: Check): boolean =>
  whole.expected !== undefined &&
  (part.actual + part.path.join('')).startsWith(whole.actual + whole.path.join(''));

/** A test has one assertion on what is thrown, and a response's body can be read only once. */
const excludes = (a: Check, b: Check): boolean =>
  (a.kind === 'error' && b.kind === 'error') ||
  (a.actual === b.actual && a.actual.startsWith('await '));

/** The mutant's most direct check, and further ones for its neighbours that the run kills too. */
function chooseChecks(run: Run, search: MutantSearch, open: MutantSearch[]): Check[] {
  const { finding, note } = search.target;
  const isNeighbour = ({ target, killers }: MutantSearch): boolean =>
    target.finding === finding ||
    (killers[0]?.run === run && target.note.functionName === note.functionName);
  const byKills = (a: Check, b: Check): number => killsOf(b).length - killsOf(a).length;
  const killsOf = (check: Check): MutantSearch[] =>
    open.filter((it) => isKilledBy(run, [check], it));
  let checks: Check[] = [];
  for (const other of [search, ...open.filter(isNeighbour)]) {
    const options = isKilledBy(run, checks, other) ? [] : checksFor(run, other);
    const free = options.filter((it) => !checks.some((own) => excludes(own, it)));
    // There is room for one assertion on an error, so it should be the one that kills most.
    const [check] = free[0]?.kind === 'error' ? free.toSorted(byKills) : free;
    if (check && checks.length < MAX_CHECKS)
      checks = [...checks.filter((it) => !covers(check, it)), check];
  }
  return checks;
}

/** `formOf` says how an example can be written, if at all. */
export function examplesFor(
  searches: MutantSearch[],
  formOf: (run: Run, checks: Check[], search: MutantSearch, chosen: Example[]) => Form | undefined,
): Example[] {
  const examples: Example[] = [];
  const costOf = ({ killers }: MutantSearch): number => killers[0]?.cost ?? Infinity;
  const all = searches
    .filter(({ killers }) => killers[0])
    .toSorted((a, b) => costOf(a) - costOf(b));
  let open = all;
  for (const search of all) {
    const options = (open.includes(search) ? search.killers : []).flatMap(
      ({ run, other, cost }) => {
        const checks = chooseChecks(run, search, open) as Example['checks'];
        const form = checks[0] && formOf(run, checks, search, examples);
        return form
          ? { run, form, checks, search, other, cost: cost + (form === 'test' ? COST_OF_TEST : 0) }
          : [];
      },
    );
    const [best] = options.toSorted((a, b) => a.cost - b.cost);
    if (!best) continue;
    const example = { ...best, kills: all.filter((it) => isKilledBy(best.run, best.checks, it)) };
    examples.push(example);
    open = open.filter((it) => !example.kills.includes(it));
  }
  // The last go first, since they are the furthest from the project's own tests.
  const kept = new Set(examples);
  for (const example of examples.filter(({ form }) => form !== 'assertion').toReversed()) {
    const others = [...kept].filter((it) => it !== example).flatMap(({ kills }) => kills);
    if (example.kills.every((it) => others.includes(it))) kept.delete(example);
  }
  return [...kept];
}
