import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { findRoot } from '../config/project.ts';
import { EQUIVALENTS_FILE, markOf, readMarks, writeMarks } from '../store/equivalents.ts';
import { FlipmutError } from '../model/errors.ts';
import { plural } from '../model/spelling.ts';
import type { Arguments } from './arguments.ts';
import { findById, inWorkspace, type Command } from './command.ts';
import { mutantById } from './list.ts';

function unmark(ids: string[]): void {
  const root = findRoot(process.cwd());
  const marks = readMarks(root);
  for (const id of ids) {
    const found = findById(
      Object.keys(marks).map((each) => ({ id: each })),
      id,
    );
    if (!found) throw new FlipmutError(`${EQUIVALENTS_FILE} has no mutant with the id "${id}".`);
    delete marks[found.id];
  }
  writeMarks(root, marks);
  console.log(`Took ${plural(ids.length, 'mutant')} out of ${EQUIVALENTS_FILE}.`);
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

export const command: Command = {
  flags: {
    reason: option('TEXT', is.text('some words'), 'Why no test can tell the mutants from the code'),
    undo: toggle('Take the marks back'),
  },
  async run(args) {
    const reason = String(args.flags['reason'] ?? '').trim();
    if (args.words.length === 0 || (!reason && !args.flags['undo'])) {
      throw new FlipmutError(
        'Give ids and a reason, as in: flipmut mark 3fa9c2 --reason "Both branches return 0 there"',
      );
    }
    if (args.flags['undo']) unmark(args.words);
    else await mark(args, reason);
    return 0;
  },
};
