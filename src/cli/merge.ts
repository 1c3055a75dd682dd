import { quieted, settingsFrom } from '../config/options.ts';
import { withFindings } from '../report/findings/index.ts';
import { recordRun } from '../store/record.ts';
import { StoreFile } from '../store/store.ts';
import { FlipmutError } from '../model/errors.ts';
import { withReporter } from '../report/index.ts';
import { locateProject } from '../config/session.ts';
import { mergeStoredResults, mergeShards, readShards } from '../commands/merge.ts';
import { json, printJson, type Command } from './command.ts';

export const command: Command = {
  flags: { json },
  async run({ words, flags, options: given }) {
    if (words.length === 0)
      throw new FlipmutError(
        'Give the shards\' reports, as in "flipmut merge shards/*/mutation.json".',
      );
    const { root, fromFile, options } = await locateProject(process.cwd(), given);
    const shards = readShards(words);
    const settings = settingsFrom({ failOn: shards[0]!.run.failOn }, fromFile, options);
    const merged = mergeShards(shards, root, settings.threshold);
    const isWhole = !merged.impact && shards[0]!.shard.listsWholeFiles;
    const living = new Map(
      isWhole
        ? merged.files.map(({ file, mutants }) => [file, new Set(mutants.map(({ id }) => id))])
        : [],
    );
    const storeFile = new StoreFile(root);
    await storeFile.update((store) => {
      mergeStoredResults(store, shards);
      merged.history = recordRun(store, merged, { living, extendsTrend: true });
    });
    const { operators, includeNoise } = shards[0]!.shard;
    const result = withFindings(
      { ...merged, warnings: [...merged.warnings, ...storeFile.warnings] },
      { ...settings, operators, includeNoise },
    );
    await withReporter(flags['json'] ? quieted(settings) : settings, root, (reporter) =>
      reporter.onEnd(result),
    );
    if (flags['json']) printJson(result);
    return result.exitCode;
  },
};
