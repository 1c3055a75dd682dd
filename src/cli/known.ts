import { reviseKnown } from '../commands/known.ts';
import { toggle } from '../config/options.ts';
import { findRoot } from '../config/project.ts';
import { FlipmutError } from '../model/errors.ts';
import { plural } from '../model/spelling.ts';
import { KNOWN_FILE, readList } from '../store/known/list-file.ts';
import type { Revision } from '../store/known/revise.ts';
import { selectionOf } from '../store/selection.ts';
import { defineCommand, FILTER_FLAGS, json, printJson, sessionRequestOf } from './command.ts';

function summaryOf({ entries, added, killed, gone, unjudged }: Revision): string {
  const changes = [
    added > 0 && `${added} added`,
    killed > 0 && `${killed} removed as killed`,
    gone > 0 && `${gone} removed with their code`,
    unjudged > 0 && `${unjudged} kept without being judged`,
  ].filter(Boolean);
  const advice = added + killed + gone > 0 ? ' Commit that file.' : '';
  return `${KNOWN_FILE} lists ${plural(entries.length, 'mutant')}: ${changes.join(', ') || 'none added or removed'}.${advice}`;
}

export const command = defineCommand({
  flags: {
    update: toggle("Run, and record today's undetected mutants"),
    prune: toggle('Run, and only take out what is killed or no longer exists'),
    ...FILTER_FLAGS,
    json,
  },
  async run(args, signal) {
    const { update, prune, json: asJson } = args.flags;
    if (Boolean(update) === Boolean(prune))
      throw new FlipmutError(
        `Give either --update, to record the undetected mutants in ${KNOWN_FILE}, or --prune, to take out those that are now killed.`,
      );
    if (!readList(findRoot(process.cwd()), KNOWN_FILE) && prune)
      throw new FlipmutError(
        `There is no ${KNOWN_FILE} to prune. "flipmut known --update" makes it.`,
      );
    const { result, revision } = await reviseKnown(await sessionRequestOf(args), !prune, signal);
    if (!revision)
      return console.error(`${KNOWN_FILE} is left as it was, because the run was interrupted.`);
    if (revision.added > 0 && selectionOf(result.invocation))
      console.error('Warning: Only some tests ran, so others may kill what was added.');
    if (update && (result.impact || result.counts.Pending > 0))
      console.error('Warning: Only some mutants were judged. Survivors among the others stay new.');
    const { entries, ...counts } = revision;
    if (asJson) printJson({ file: KNOWN_FILE, known: entries.length, ...counts });
    else console.log(summaryOf(revision));
  },
});
