// Finds a function again whose file or name has changed, without git and so without a full clone.
import { groupedBy, type NonEmpty } from '../../model/grouped-by.ts';
import { memoized } from '../../model/memoized.ts';
import type { Codebase } from './codebase.ts';
import type { Identified } from './inventory.ts';
import type { Entry } from './list-file.ts';

const WORD = /[\p{ID_Continue}$]+/gu;
/** Of the functions that share a piece of code, only so many are compared. */
const MAX_CANDIDATES = 20;

/** The entries of one function, and the mutants of the function that it may have become. */
type Move = { entries: NonEmpty<Entry>; mutants: NonEmpty<Identified> };

export const functionOf = ({ file, functionName }: Entry | Identified): string =>
  `${file}\0${functionName}`;

const exactly = ({ code, context }: Entry | Identified): string => code + context;
const roughly = ({ code }: Entry | Identified): string => code;

function shared(entries: Entry[], mutants: Identified[], nameOf: typeof exactly): number {
  const names = new Set(mutants.map(nameOf));
  return entries.filter((entry) => names.has(nameOf(entry))).length;
}

function commonEnd(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.at(-length - 1) === b.at(-length - 1)) length++;
  return length;
}

/** Figures that rank a move, the most significant first. Higher is likelier. */
function likenessOf({ entries, mutants }: Move, codebase: Codebase): number[] {
  const open = mutants.filter((mutant) => codebase.outcomeOf(mutant) !== 'detected');
  return [
    shared(entries, open, roughly),
    shared(entries, mutants, exactly),
    commonEnd(entries[0].file, mutants[0].file),
    // Of a function and its copy, the one that a run of changes has left out is the old one.
    Number(open.every((mutant) => codebase.outcomeOf(mutant) === 'unjudged')),
  ];
}

/**
 * Gives the entries of each vanished function to one function that has none: to a namesake with
 * some of its code, or else to one that has most of it. So a second copy stays without entries.
 */
export function movesOf(vanished: NonEmpty<Entry>[], all: Entry[], codebase: Codebase): Move[] {
  const taken = new Set(all.map(functionOf));
  const listedFiles = new Set(all.map(({ file }) => file));
  const moves = new Map<Entry[], Move>();
  const settle = (pairs: Move[]): void => {
    const ranked = pairs
      .map((pair) => ({ pair, likeness: likenessOf(pair, codebase) }))
      .toSorted(
        (a, b) => b.likeness.map((own, at) => own - (a.likeness[at] ?? 0)).find(Boolean) ?? 0,
      );
    for (const { pair } of ranked) {
      const target = functionOf(pair.mutants[0]);
      if (moves.has(pair.entries) || taken.has(target)) continue;
      moves.set(pair.entries, pair);
      taken.add(target);
    }
  };
  /** A function's own file, or if that is gone, those that may be it under another name. */
  const successorsOf = memoized((file: string): string[] =>
    codebase.sourceOf(file) === undefined
      ? codebase.files.filter((other) => !listedFiles.has(other))
      : [file],
  );
  const wordsIn = memoized((file: string) => new Set(codebase.sourceOf(file)?.match(WORD)));
  /** For each code of a former file, the functions that may have it now. */
  const holdersAfter = memoized((file: string) => {
    const functions = successorsOf(file).flatMap((each) => [
      ...(codebase.functionsIn(each)?.values() ?? []),
    ]);
    const free = functions.filter(([mutant]) => !taken.has(functionOf(mutant)));
    return groupedBy(
      free.flatMap((mutants) => mutants.map((mutant) => ({ mutant, mutants }))),
      ({ mutant }) => exactly(mutant),
    );
  });

  settle(
    vanished.flatMap((entries) => {
      const { file, functionName } = entries[0];
      const name = functionName.match(WORD)?.at(-1);
      const files = name
        ? codebase.files.filter((each) => wordsIn(each).has(name))
        : successorsOf(file);
      return files.flatMap((each) => {
        const mutants = codebase.functionsIn(each)?.get(functionName);
        return mutants && shared(entries, mutants, roughly) > 0 ? { entries, mutants } : [];
      });
    }),
  );
  // Where many renamed functions have the same code, any pairing will do, so each takes its turn.
  for (const entries of vanished.filter((each) => !moves.has(each))) {
    const holders = holdersAfter(entries[0].file);
    const candidates = new Set<Move['mutants']>();
    for (const entry of entries) {
      const own = holders.get(exactly(entry)) ?? [];
      while (own[0] && taken.has(functionOf(own[0].mutant))) own.shift();
      for (const { mutants } of own.slice(0, MAX_CANDIDATES)) candidates.add(mutants);
    }
    settle(
      [...candidates]
        .filter((mutants) => 2 * shared(entries, mutants, exactly) > entries.length)
        .map((mutants) => ({ entries, mutants })),
    );
  }
  return [...moves.values()];
}
