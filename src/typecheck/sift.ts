// Finds the mutants that the compiler rejects, in far fewer checks than there are mutants.
import { groupedBy } from '../model/grouped-by.ts';
import type { EditedProgram, CheckedEdit } from './edited-program.ts';
import type { TypeProblem } from './program.ts';

/** "Used before being assigned", which removing another function's assignment can cause. */
const UNASSIGNED = 2454;

export interface Sifting {
  program: EditedProgram;
  /** Whether to leave undecided the mutants that only other files could reject. */
  ownFilesOnly?: boolean;
  /** The files that may use a mutant's declaration, the likeliest first. */
  othersFor(suspects: CheckedEdit[]): string[];
  /** `error` is absent if the compiler accepts the mutant. */
  decide(suspect: CheckedEdit, error?: TypeProblem & { file: string }): void;
  /** Throws to end the work. */
  checkpoint(): void;
}

const halves = <Item>(items: Item[]): Item[][] =>
  [items.slice(0, items.length >> 1), items.slice(items.length >> 1)].filter(
    ({ length }) => length,
  );

/** Deals items out to as few groups as it can, none of which holds two that clash. */
function dealt(
  suspects: CheckedEdit[],
  clash: (a: CheckedEdit, b: CheckedEdit) => boolean,
): CheckedEdit[][] {
  const groups: CheckedEdit[][] = [];
  for (const suspect of suspects) {
    const free = groups.find((group) => !group.some((other) => clash(suspect, other)));
    if (free) free.push(suspect);
    else groups.push([suspect]);
  }
  return groups;
}

function isCausedBy({ unit }: CheckedEdit, { start, code, isUnused }: TypeProblem): boolean {
  if (!unit) return false;
  // Only an edit elsewhere can leave the declaration itself unused.
  const isOnName = isUnused && unit.names.some((name) => name.start === start);
  return unit.start <= start && start < unit.end && !isOnName && code !== UNASSIGNED;
}

/** Checks one mutant of every declaration at a time. Returns the mutants that change its type. */
function siftTogether(
  { program, decide, checkpoint }: Sifting,
  suspects: CheckedEdit[],
): CheckedEdit[] {
  const retyped: CheckedEdit[] = [];
  const queues = [...groupedBy(suspects, ({ file }) => file).values()].map((own) =>
    dealt(own, (a, b) => a.unit === b.unit),
  );
  for (let open; (open = queues.filter((queue) => queue.length > 0)).length > 0;) {
    checkpoint();
    const shown = open.flatMap((queue) => queue[0] ?? []);
    program.show(shown);
    // A changed type could cause or hide another mutant's error, so the rest are checked again.
    const spoilers = new Set(shown.filter((suspect) => program.isRetyped(suspect)));
    retyped.push(...spoilers);
    for (const queue of open) {
      const group = queue.shift()?.filter((suspect) => !spoilers.has(suspect)) ?? [];
      const file = group[0]?.file;
      if (!file) continue;
      if (spoilers.size > 0) {
        queue.unshift(group);
        continue;
      }
      const errors = program.newErrorsIn(file);
      const rest = group.filter((suspect) => {
        const error = errors.find((each) => group.length === 1 || isCausedBy(suspect, each));
        if (error) decide(suspect, { ...error, file });
        return !error;
      });
      const isExplained = errors.every((error) => group.some((it) => isCausedBy(it, error)));
      if (isExplained) for (const suspect of rest) decide(suspect);
      else if (rest.length > 0)
        queue.unshift(...(rest.length < group.length ? [rest] : halves(rest)));
    }
  }
  return retyped;
}

/** Returns the mutants that their own file accepts, but that may break another. */
function siftAlone(
  { program, decide, checkpoint }: Sifting,
  suspects: CheckedEdit[],
): CheckedEdit[] {
  return suspects.filter((suspect) => {
    checkpoint();
    program.show([suspect]);
    const [error] = program.newErrorsIn(suspect.file);
    if (!error && program.isRetyped(suspect)) return true;
    decide(suspect, error && { ...error, file: suspect.file });
    return false;
  });
}

/** Goes through the other files once for a whole group, and halves it only where one has an error. */
function siftAcross(
  { program, othersFor, decide, checkpoint }: Sifting,
  group: CheckedEdit[],
): void {
  const acceptedBy = (file: string, suspects: CheckedEdit[]): CheckedEdit[] => {
    checkpoint();
    program.show(suspects);
    const [error] = program.newErrorsIn(file);
    if (!error) return suspects;
    if (suspects.length > 1) return halves(suspects).flatMap((half) => acceptedBy(file, half));
    for (const suspect of suspects) decide(suspect, { ...error, file });
    return [];
  };
  for (const file of othersFor(group)) if (group.length > 0) group = acceptedBy(file, group);
  for (const suspect of group) decide(suspect);
}

const overlap = (a: CheckedEdit, b: CheckedEdit): boolean =>
  a.file === b.file && a.edit.start <= b.edit.end && b.edit.start <= a.edit.end;

export function sift(sifting: Sifting, suspects: CheckedEdit[]): void {
  const placed = suspects.filter(({ unit }) => unit);
  const unplaced = suspects.filter(({ unit }) => !unit);
  const visible = siftAlone(sifting, [...siftTogether(sifting, placed), ...unplaced]);
  if (sifting.ownFilesOnly) return;
  // Two edits to one declaration's type can undo each other.
  const clash = (a: CheckedEdit, b: CheckedEdit): boolean =>
    overlap(a, b) || (a.unit !== undefined && a.unit === b.unit);
  for (const group of dealt(visible, clash)) siftAcross(sifting, group);
}
