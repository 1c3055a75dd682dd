// node bench/floor.js OPTIONS_AS_JSON, in a project that flipmut has just judged with those options.
// The least that running every mutant can cost: the unmutated runs, each detected mutant's killer and
// each survivor's touched tests, with no search, no control run and no spot check.
import path from 'node:path';
import { checkOptions } from '../dist/src/config/options.js';
import { readReport } from '../dist/src/report/json.js';
import { ReachIndex } from '../dist/src/verdict/reach.js';
import { Trial } from '../dist/src/verdict/trial.js';
import { Workspace } from '../dist/src/workspace/workspace.js';

const TIMEOUT_SECONDS = 1;

const options = checkOptions({ ...JSON.parse(process.argv[2]), force: true }, 'the floor');
const report = readReport('reports/flipmut/mutation.json');
const judged = new Map(
  report.files.flatMap(({ mutants }) => mutants).map((mutant) => [mutant.id, mutant]),
);

/** The test files that must run for a mutant, each with the keys of its tests. None means all. */
function runsFor({ status, killedBy = [] }, encounters, root) {
  if (status === 'Survived')
    return encounters.map((encounter) => [encounter, encounter.tests.map(({ key }) => key)]);
  if (status !== 'Killed' && status !== 'Timeout') return [];
  const killer = report.tests.find(({ id }) => id === killedBy[0]);
  const encounter = encounters.find(
    ({ baseline }) => !killer || baseline.file.path === path.join(root, killer.file),
  );
  return encounter ? [[encounter, killer ? [killer.name] : []]] : [];
}

const request = { cwd: process.cwd(), options, filters: [], runnerArgs: [] };
await Workspace.use(request, undefined, async (workspace) => {
  const { root } = workspace;
  const { files } = await (await workspace.plan()).baseline();
  const mutants = workspace.scope.sources.flatMap((source) => source.mutants);
  const reach = new ReachIndex(root, files, mutants);
  const { pool } = await workspace.engine();
  const jobs = mutants.flatMap((mutant) =>
    runsFor(judged.get(mutant.id), reach.encountersOf(mutant), root).map(([encounter, keys]) =>
      pool.use([encounter.baseline.file], (slot, file) => {
        const switched = { ...mutant, path: path.join(root, mutant.file) };
        const trial = new Trial(slot, encounter, switched, TIMEOUT_SECONDS);
        const canFlip = slot.flippable === file && !encounter.isStatic && !mutant.isEdit;
        const selection = {
          tier: canFlip && trial.tier === 'reload' ? 'flip' : trial.tier,
          only: keys.length > 0 ? keys : undefined,
        };
        return slot.follow(trial.run(selection, 'on', { stopWhenOutOfFuel: true }));
      }),
    ),
  );
  await Promise.all(jobs);
  console.log(`${jobs.length} runs`);
});
