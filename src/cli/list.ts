import { publicPartOf } from '../workspace/result-builder.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { FlipmutError } from '../model/errors.ts';
import { plural } from '../model/spelling.ts';
import { colors, inert, placeOf } from '../report/terminal.ts';
import { choose, seedOf, shardOf } from '../workspace/scope/choice.ts';
import { FILTER_FLAGS, findById, json, printJson, inWorkspace, type Command } from './command.ts';

const MAX_SNIPPET = 40;

function snippet(text: string): string {
  const line = inert(
    text
      .slice(0, 10 * MAX_SNIPPET)
      .replace(/\s+/g, ' ')
      .trim(),
  );
  return line.length > MAX_SNIPPET ? `${line.slice(0, MAX_SNIPPET - 1)}…` : line;
}

/** Finds a mutant and its file by the mutant's id, or the start of it. */
export function mutantById(sources: InstrumentedFile[], id: string) {
  const all = sources.flatMap((file) =>
    file.mutants.map((mutant) => ({ id: mutant.id, mutant, file })),
  );
  const found = findById(all, id);
  if (found) return found;
  throw new FlipmutError(`There is no mutant with the id "${id}". "flipmut list" shows the ids.`);
}

export const command: Command = {
  flags: { ...FILTER_FLAGS, json },
  async run(args) {
    // No test runs here, so a bare word can only mean a file to mutate.
    const mutate = [...(args.options.mutate ?? []), ...args.words];
    const options = mutate.length > 0 ? { ...args.options, mutate } : args.options;
    const { root, sources, settings, reason } = await inWorkspace(
      { ...args, options },
      async (workspace) => ({
        root: workspace.root,
        ...(await workspace.open()),
        ...(await workspace.list()),
      }),
    );
    for (const warning of sources.flatMap(({ warnings }) => warnings))
      console.error(`Warning: ${inert(warning)}`);
    const seed = seedOf(settings);
    if (seed !== undefined) console.error(`Repeat this sample with --seed ${seed}.`);
    const all = sources.flatMap(({ mutants }) => mutants);
    const chosen = new Set(shardOf(choose(all, settings, seed), settings.shard));
    const listed = sources.flatMap(({ source, mutants }) =>
      mutants
        .filter((mutant) => mutant.ignored || chosen.has(mutant))
        .map((mutant) => ({
          ...publicPartOf(mutant),
          original: source.slice(mutant.edit.start, mutant.edit.end),
          ignored: mutant.ignored,
        })),
    );
    if (args.flags['json']) {
      printJson(listed);
      return 0;
    }
    for (const mutant of listed) {
      const change = `${snippet(mutant.original)} → ${snippet(mutant.replacement)}`;
      const note = mutant.ignored ? colors.dim(`  ignored: ${inert(mutant.ignored)}`) : '';
      console.log(
        `${colors.dim(mutant.id)} ${placeOf(root, mutant)} ${colors.cyan(mutant.operator)}  ${change}${note}`,
      );
    }
    if (reason) console.error(inert(reason));
    const ignored = listed.filter((mutant) => mutant.ignored).length;
    console.log(
      `\n${plural(listed.length - ignored, 'mutant')} in ${plural(sources.length, 'file')}${ignored > 0 ? `, and ${ignored} ignored` : ''}.`,
    );
    return 0;
  },
};
