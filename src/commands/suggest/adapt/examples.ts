// Chooses few scenarios, and few assertions in each, that between them kill all that can be killed.
import { groupedBy } from '../../../model/grouped-by.ts';
import { isRoundabout, type Check } from './check.ts';
import { checksAgainst, fails } from './checks.ts';
import { originalOf, type Aim, type Run } from './trials.ts';

const MAX_CHECKS = 3;
const MAX_ALIKE = 4;

/** `assertion` goes into the test itself, `row` into its table, and `test` beside it. */
export type Form = 'assertion' | 'row' | 'test';

export interface Example {
  run: Run;
  form: Form;
  checks: Check[];
  /** Starting with the one that it was made for. */
  kills: Aim[];
  /** Further calls for the same test, which differ only in the changed value. */
  alike?: Example[];
}

const isKilledBy = (run: Run, checks: Check[], aim: Aim): boolean => {
  const other = run.mutated.get(aim);
  return other !== undefined && checks.some((check) => fails(check, originalOf(run), other));
};

const coversAll = (check: Check, other: Check): boolean =>
  check.kind === other.kind &&
  check.actual === other.actual &&
  other.path.join('').startsWith(check.path.join('')) &&
  check.expected !== undefined;

const mutatedCodeOf = ({ target: { note } }: Aim): string =>
  [note.diff.removed[0], note.functionName.split('.').at(-1)].join('\n');

function checksFor(run: Run, aim: Aim, open: Aim[]): Check[] {
  const original = originalOf(run);
  const against = (it: Aim): Check[] =>
    checksAgainst(original, run.mutated.get(it)!, mutatedCodeOf(it));
  const others = open.filter((it) => run.mutated.get(it));
  // Of the equally direct ones, that which kills the most.
  const [first, ...rest] = against(aim);
  const killsOf = (check: Check): number =>
    others.filter((it) => isKilledBy(run, [check], it)).length;
  let checks = [
    rest
      .filter((it) => it.kind === first!.kind && it.actual === first!.actual && !isRoundabout(it))
      .reduce((a, b) => (killsOf(b) > killsOf(a) ? b : a), first!),
  ];
  const hasError = (): boolean => checks.some(({ kind }) => kind === 'error');
  if (/throws|rejects/.test(run.seen.ending) && !hasError())
    checks.unshift(checksAgainst(original, { ...run.seen, ending: 'returns' })[0]!);
  for (const other of others) {
    const belongs = other.killers[0]!.run === run || other.target.finding === aim.target.finding;
    if (!belongs || isKilledBy(run, checks, other)) continue;
    const check = against(other).find(({ kind }) => kind !== 'error' || !hasError());
    const kept = checks.filter((it) => !check || !coversAll(check, it));
    if (check && kept.length < MAX_CHECKS)
      checks = kept.length < checks.length ? [check, ...kept] : [...kept, check];
  }
  for (const check of checks.filter(({ kind }) => kind !== 'error')) {
    const without = checks.filter((it) => it !== check);
    if (others.every((it) => !isKilledBy(run, [check], it) || isKilledBy(run, without, it)))
      checks = without;
  }
  return checks;
}

/** Makes one test of the one-line examples that try one pattern, and end in the same way. */
function joined(examples: Example[]): Example[] {
  const groups = groupedBy(examples, (example) => {
    const {
      run: { scenario, seen },
      form,
      checks,
      kills: [aim],
    } = example;
    const [change, second] = scenario.changes;
    const isOneLine =
      form === 'test' &&
      checks.length === 1 &&
      !scenario.setUp[0] &&
      !scenario.binding &&
      !scenario.origin.tearDown;
    if (!isOneLine || !aim!.words.pattern || !change || second) return example;
    const { file, line } = aim!.target.note;
    return [
      file,
      line,
      scenario.suite.name,
      scenario.origin.test.scope.id,
      change.name,
      seen.ending,
    ].join();
  });
  return [...groups.values()].flatMap((group) =>
    Array.from({ length: Math.ceil(group.length / MAX_ALIKE) }, (_, at) => {
      const own = group.slice(at * MAX_ALIKE, (at + 1) * MAX_ALIKE);
      return {
        ...own[0]!,
        alike: own.slice(1),
        kills: [...new Set(own.flatMap(({ kills }) => kills))],
      };
    }),
  );
}

/** `formOf` says how an example can be written, if at all. */
export function examplesFor(
  aims: Aim[],
  formOf: (run: Run, checks: Check[], chosen: Example[]) => Form | undefined,
): Example[] {
  const examples: Example[] = [];
  let open = aims
    .filter(({ killers }) => killers[0])
    .toSorted((a, b) => a.killers[0]!.cost - b.killers[0]!.cost);
  const all = open;
  for (const aim of all) {
    if (!open.includes(aim)) continue;
    const options = aim.killers.flatMap(({ run, cost }) => {
      const checks = checksFor(run, aim, open);
      const form = formOf(run, checks, examples);
      return form ? { run, checks, form, cost: cost + (form === 'test' ? 50 : 0) } : [];
    });
    const [best] = options.toSorted((a, b) => a.cost - b.cost);
    if (!best) continue;
    const { run, checks, form } = best;
    const kills = [aim, ...all.filter((it) => it !== aim && isKilledBy(run, checks, it))];
    examples.push({ run, form, checks, kills });
    open = open.filter((it) => !kills.includes(it));
  }
  // The last go first, since they are the furthest from the project's own tests.
  const kept = new Set(examples);
  for (const example of examples.toReversed())
    if (
      example.kills.every((aim) => [...kept].some((it) => it !== example && it.kills.includes(aim)))
    )
      kept.delete(example);
  return joined([...kept]);
}
