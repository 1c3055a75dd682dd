import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { findRoot } from '../config/project.ts';
import { EQUIVALENTS_FILE, markOf, readMarks, writeMarks } from '../store/equivalents.ts';
import { Codebase } from '../store/known/codebase.ts';
import { readList, WONT_FIX_FILE, writeList } from '../store/known/list-file.ts';
import { withWontFix } from '../store/known/wont-fix.ts';
import { FlipmutError } from '../model/errors.ts';
import type { Mutant } from '../model/mutant.ts';
import type { JudgedMutant, RunResult } from '../model/result.ts';
import { isDetected } from '../model/verdict.ts';
import { plural } from '../model/spelling.ts';
import type { Arguments } from './arguments.ts';
import { defineCommand, findById, inWorkspace } from './command.ts';
import { mutantById } from './list.ts';
import { standingOf } from './standing.ts';

/** A finding's id stands for all its mutants, since it is the gap that is accepted. */
async function targetsOf(args: Arguments, id: string, standing: RunResult | undefined) {
  const judged = standing?.files.flatMap(({ mutants }) => mutants) ?? [];
  const mutant: Mutant & Partial<JudgedMutant> =
    findById(judged, id) ??
    mutantById((await inWorkspace(args, (workspace) => workspace.list())).sources, id).mutant;
  if (!args.flags.undo && mutant.status && isDetected(mutant.status) && !mutant.outOfDate)
    throw new FlipmutError(`The tests detect the mutant "${id}", so it is no debt.`);
  const finding = [standing?.findings ?? [], standing?.wontFix ?? []]
    .flat()
    .find((each) => each.id === mutant.id);
  return (finding?.mutants ?? [mutant.id]).map((each) => ({ id: each, file: mutant.file }));
}

/** Marks debt, or without a reason takes the marks back. Returns the number of mutants. */
async function markDebt(args: Arguments, ids: string[], reason?: string): Promise<number> {
  const root = findRoot(process.cwd());
  const standing = (await standingOf(args))?.result;
  const targets: { id: string; file: string }[][] = [];
  for (const id of ids) targets.push(await targetsOf(args, id, standing));
  const files = [...(standing?.files ?? []), ...targets.flat()].map(({ file }) => file);
  const { entries, changed } = withWontFix(
    readList(root, WONT_FIX_FILE) ?? [],
    new Codebase(root, [], files),
    targets.flat(),
    reason,
  );
  const missed = ids.find((_, at) => !targets[at]?.some(({ id }) => changed.has(id)));
  if (missed) {
    throw new FlipmutError(
      reason
        ? `The code of the mutant "${missed}" has changed since it was judged. Run flipmut again.`
        : `No mark is on a mutant with the id "${missed}".`,
    );
  }
  writeList(root, WONT_FIX_FILE, entries);
  return changed.size;
}

async function unmark(args: Arguments): Promise<void> {
  const root = findRoot(process.cwd());
  const marks = args.flags['wont-fix'] ? {} : readMarks(root);
  const marked = Object.keys(marks).map((id) => ({ id }));
  const equivalent = args.words.flatMap((id) => findById(marked, id) ?? []);
  const others = args.words.filter((id) => !findById(marked, id));
  if (others.length > 0) {
    if (!readList(root, WONT_FIX_FILE))
      throw new FlipmutError(`No mark is on a mutant with the id "${others[0]}".`);
    console.log(`Took ${plural(await markDebt(args, others), 'mutant')} out of ${WONT_FIX_FILE}.`);
  }
  if (equivalent.length === 0) return;
  for (const { id } of equivalent) delete marks[id];
  writeMarks(root, marks);
  console.log(`Took ${plural(equivalent.length, 'mutant')} out of ${EQUIVALENTS_FILE}.`);
}

async function mark(args: Arguments, reason: string): Promise<void> {
  const root = findRoot(process.cwd());
  const { sources } = await inWorkspace(args, (workspace) => workspace.list());
  const marks = readMarks(root);
  for (const id of args.words) {
    const { mutant, file } = mutantById(sources, id);
    marks[mutant.id] = markOf(mutant, file, reason);
  }
  writeMarks(root, marks);
  console.log(
    `Marked ${plural(args.words.length, 'mutant')} as equivalent in ${EQUIVALENTS_FILE}. Commit that file.`,
  );
}

export const command = defineCommand({
  flags: {
    reason: option('TEXT', is.text('some words'), 'Why no test can kill the mutants, or none will'),
    'wont-fix': toggle('Accept the findings as debt: no gate fails on them, and the score stays'),
    undo: toggle('Take the marks back'),
  },
  async run(args) {
    const reason = args.flags.reason?.trim() ?? '';
    if (args.words.length === 0 || (!reason && !args.flags.undo)) {
      throw new FlipmutError(
        'Give ids and a reason, as in: flipmut mark 3fa9c2 --reason "Both branches return 0 there"',
      );
    }
    if (args.flags.undo) await unmark(args);
    else if (args.flags['wont-fix']) {
      const count = plural(await markDebt(args, args.words, reason), 'mutant');
      console.log(`Marked ${count} as won't fix in ${WONT_FIX_FILE}. Commit that file.`);
    } else await mark(args, reason);
  },
});
