import { publicPartOf } from '../workspace/result-builder.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { FlipmutError } from '../model/errors.ts';
import { plural } from '../model/spelling.ts';
import { shortened } from '../report/findings/quote.ts';
import { colors, inert, placeOf, warn } from '../report/terminal.ts';
import { choose, seedOf, shardOf } from '../workspace/scope/choice.ts';
import { StoreFile } from '../store/store.ts';
import { sinceFocus } from '../workspace/scope/since.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { defineCommand, FILTER_FLAGS, findById, json, printJson, inWorkspace } from './command.ts';

const MAX_SNIPPET = 40;

const snippet = (text: string): string =>
  inert(shortened(text.replace(/\s+/g, ' ').trim(), MAX_SNIPPET));

/** Finds a mutant and its file by the mutant's id, or the start of it. */
export function mutantById(sources: InstrumentedFile[], id: string) {
  const all = sources.flatMap((file) =>
    file.mutants.map((mutant) => ({ id: mutant.id, mutant, file })),
  );
  const found = findById(all, id);
  if (found) return found;
  throw new FlipmutError(`There is no mutant with the id "${id}". "flipmut list" shows the ids.`);
}

/** Under `since`, only the mutants in changed code: what a changed test concerns takes a run. */
async function listIn(workspace: Workspace) {
  const { root } = workspace;
  const { runner, settings } = await workspace.open();
  const { since } = settings;
  const focus = since ? sinceFocus(runner, since, settings, new StoreFile(root).read()) : undefined;
  const { sources: all, reason } = await workspace.list(focus && ((file) => focus.files.has(file)));
  const sources = all.map((source) =>
    focus ? { ...source, mutants: source.mutants.filter(focus.changedIn(source)) } : source,
  );
  return { root, sources, settings, reason };
}

export const command = defineCommand({
  flags: { ...FILTER_FLAGS, json },
  async run(args) {
    // No test runs here, so a bare word can only mean a file to mutate.
    const mutate = [...(args.options.mutate ?? []), ...args.words];
    const options = mutate.length > 0 ? { ...args.options, mutate } : args.options;
    const { root, sources, settings, reason } = await inWorkspace({ ...args, options }, listIn);
    warn(...sources.flatMap(({ warnings }) => warnings));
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
    if (args.flags.json) return printJson(listed);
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
  },
});
