import { checkOptions, settingsFrom } from '../config/options.ts';
import { withFindings } from '../report/findings/index.ts';
import { gateSettingsOf } from '../config/gate-settings.ts';
import { newInHistory, readLists, withNovelty } from '../workspace/novelty.ts';
import { livingIn, remember } from '../workspace/remember.ts';
import { StoreFile } from '../store/store.ts';
import type { JudgedRun } from '../model/result.ts';
import { locateProject } from '../config/session.ts';
import { mergeStoredResults, mergeShards, readShards } from '../commands/merge.ts';
import { defineCommand, json, reportOn } from './command.ts';

export const command = defineCommand({
  flags: { json },
  async run({ words, flags, options: given }) {
    const { root, fromFile, options } = await locateProject(process.cwd(), given);
    const shards = readShards(words);
    const [{ failOn, onlyNew, folderThresholds, novelty, shard, name }] = shards;
    const { operators, includeNoise, listsWholeFiles } = shard;
    const settings = settingsFrom({ failOn, onlyNew, folderThresholds }, fromFile, options);
    const lists = readLists(root);
    let merged: JudgedRun = {
      ...mergeShards(shards, root, settings.threshold),
      ...gateSettingsOf(settings, root),
    };
    const whole = !merged.impact && listsWholeFiles ? merged.files : [];
    const storeFile = new StoreFile(root);
    await storeFile.update((store) => {
      mergeStoredResults(store, shards);
      merged = remember(store, merged, {
        living: livingIn(root, whole, operators.join() !== settings.operators.join()),
        base: novelty?.base,
        extendsTrend: true,
        settings: { ...settings, ...checkOptions({ operators, includeNoise }, name) },
        given,
        sources: merged.files,
        // The shards had the git history, or the list of known mutants, which this job may lack.
        label: (run) =>
          withNovelty(
            run,
            lists,
            novelty ? { novelty, isNew: (mutant) => mutant.new === true } : newInHistory(run),
          ),
      });
    });
    const result = withFindings(
      { ...merged, warnings: [...merged.warnings, ...storeFile.warnings] },
      { ...settings, operators, includeNoise },
    );
    await reportOn(result, settings, flags.json);
    return result.exitCode;
  },
});
