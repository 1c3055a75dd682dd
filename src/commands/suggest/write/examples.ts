// Chooses few scenarios, and few assertions in each, that between them kill all that can be killed.
import type { Check } from '../checks/check.ts';
import { checksAgainst, fails, statusCheck } from '../checks/checks.ts';
import type { Observation } from '../checks/snapshot.ts';
import type { MutantSearch, Run } from '../search/runs.ts';
import { isFailure } from '../worker/protocol.ts';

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

const covers = (check: Check, other: Check): boolean =>
  check.actual === other.actual &&
  check.expected !== undefined &&
  other.path.join('').startsWith(check.path.join(''));

/** A test has one assertion on what is thrown, and a response's body can be read only once. */
const excludes = (a: Check, b: Check): boolean =>
  (a.kind === 'error' && b.kind === 'error') ||
  (a.actual === b.actual && a.actual.startsWith('await '));

function checksOf(run: Run, search: MutantSearch): Check[] {
  const other = run.mutated.get(search);
  return other ? checksAgainst(run, other) : [];
}

/** How the call ends is part of every test of a failure or a request. */
function endingChecksOf(run: Run): Check[] {
  if (!isFailure(run.seen.ending)) return statusCheck(run.seen);
  return checksAgainst(run, { ...run.seen, ending: 'returns' }).slice(0, 1);
}

function chooseChecks(run: Run, search: MutantSearch, open: MutantSearch[]): Check[] {
  const others = open.filter((it) => run.mutated.get(it));
  const killsOf = (check: Check): number =>
    others.filter((it) => isKilledBy(run, [check], it)).length;
  const [first, ...rest] = checksOf(run, search);
  if (!first) return [];
  // Of the equally direct checks on a value, the one that kills the most.
  const best = rest
    .filter(
      ({ kind, actual }) => kind !== 'error' && kind === first.kind && actual === first.actual,
    )
    .reduce((a, b) => (killsOf(b) > killsOf(a) ? b : a), first);
  const ending = endingChecksOf(run).filter(
    (it) => it.matcher !== best.matcher && !excludes(it, best),
  );
  if (isFailure(run.seen.ending) && ![...ending, best].some(({ kind }) => kind === 'error'))
    return [];
  let checks = [...ending, best];
  const { file, functionName } = search.target.note;
  for (const other of others) {
    const { note, finding } = other.target;
    const isNeighbour =
      other.killers[0]?.run === run && note.file === file && note.functionName === functionName;
    if ((!isNeighbour && finding !== search.target.finding) || isKilledBy(run, checks, other))
      continue;
    const check = checksOf(run, other).find((it) => !checks.some((own) => excludes(own, it)));
    const kept = checks.filter((it) => !check || !covers(check, it));
    if (check && kept.length < MAX_CHECKS)
      checks = kept.length < checks.length ? [check, ...kept] : [...kept, check];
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
        const [first, ...rest] = chooseChecks(run, search, open);
        const form = first && formOf(run, [first, ...rest], search, examples);
        if (!form) return [];
        const example: Example = {
          run,
          form,
          checks: [first, ...rest],
          search,
          other,
          kills: [],
        };
        return { example, cost: cost + (form === 'test' ? COST_OF_TEST : 0) };
      },
    );
    const example = options.toSorted((a, b) => a.cost - b.cost)[0]?.example;
    if (!example) continue;
    example.kills = [
      search,
      ...all.filter((it) => it !== search && isKilledBy(example.run, example.checks, it)),
    ];
    examples.push(example);
    open = open.filter((it) => !example.kills.includes(it));
  }
  // The last go first, since they are the furthest from the project's own tests.
  const kept = new Set(examples);
  for (const example of examples.toReversed()) {
    const others = [...kept].filter((it) => it !== example).flatMap(({ kills }) => kills);
    if (example.kills.every((it) => others.includes(it))) kept.delete(example);
  }
  return [...kept];
}
