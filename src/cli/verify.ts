import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { ExitCode, FlipmutError } from '../model/errors.ts';
import type { JudgedMutant } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { isDetected, isUndetected, STATUSES } from '../model/verdict.ts';
import { Progress } from '../report/progress.ts';
import { colors, mutantDiffLines, placeOf } from '../report/terminal.ts';
import { newSeed, sampleOf } from '../workspace/scope/sample.ts';
import { verify, type Check } from '../commands/verify.ts';
import type { Arguments } from './arguments.ts';
import { findById, inWorkspace, lastRunOf, json, printJson, type Command } from './command.ts';

const DEFAULT_SAMPLE = 20;

const VERDICTS = STATUSES.filter((status) => isDetected(status) || isUndetected(status));

function mutantsToCheck(
  mutants: JudgedMutant[],
  { words, flags, options }: Arguments,
): { chosen: JudgedMutant[]; seed?: number } {
  if (words.length > 0) {
    const chosen = words.map((id) => {
      const mutant = findById(mutants, id);
      if (!mutant) throw new FlipmutError(`The last report has no mutant with the id "${id}".`);
      if (!VERDICTS.includes(mutant.status))
        throw new FlipmutError(`Mutant ${id} is ${mutant.status}, so it has no verdict to check.`);
      return mutant;
    });
    return { chosen };
  }
  const statuses = (flags['status'] as string[] | undefined) ?? VERDICTS;
  const candidates = mutants.filter(({ status }) => statuses.includes(status));
  if (candidates.length === 0)
    throw new FlipmutError('The last report has no verdict of that kind to check.');
  if (flags['all']) return { chosen: candidates };
  const seed = options.seed ?? newSeed();
  return { chosen: sampleOf(candidates, Number(flags['sample'] ?? DEFAULT_SAMPLE), seed), seed };
}

export const command: Command = {
  flags: {
    sample: option('N', is.count, `Check so many verdicts, drawn at random (${DEFAULT_SAMPLE})`),
    all: toggle('Check every verdict'),
    status: option('LIST', is.list(is.choice(VERDICTS)), `Only ${VERDICTS.join(', ')}`),
    concurrency: option('N', is.count, 'Plain runs at once (1)'),
    json,
  },
  run: (args, signal) =>
    inWorkspace(
      args,
      async (workspace) => {
        const { root, saved, reportFile } = await lastRunOf(workspace);
        if (!saved)
          throw new FlipmutError(`There is no report at ${reportFile}. Run flipmut first.`);
        const { chosen, seed } = mutantsToCheck(saved.mutants, args);
        const speaks = !args.flags['json'];
        if (speaks)
          console.log(
            `Checking ${plural(chosen.length, 'mutant')} against plain runs${seed === undefined ? '' : ` (--seed ${seed})`}.`,
          );
        const progress = speaks ? new Progress('checked', chosen.length) : undefined;
        const onCheck = ({ mutant, plain, agrees }: Check): void => {
          progress?.step();
          if (agrees || !speaks) return;
          progress?.clear();
          console.log(
            `\n${colors.red('Mismatch')} ${placeOf(root, mutant)} ${mutant.id}: reported ${mutant.status}, but the plain run ${plain}`,
          );
          for (const line of mutantDiffLines(mutant, saved.sources.get(mutant.file)!))
            console.log(`  ${line}`);
        };
        // One at a time unless asked, since not every suite can run beside itself.
        const concurrency = Number(args.flags['concurrency'] ?? 1);
        const { timeout = saved.invocation.timeout } = args.options;
        const checks = await verify(workspace, saved, chosen, {
          concurrency,
          timeout,
          onCheck,
        }).finally(() => progress?.stop());
        const mismatches = checks.filter(({ agrees }) => !agrees).length;
        if (speaks)
          console.log(
            `${checks.length - mismatches} of ${plural(checks.length, 'verdict')} agree with the plain run.`,
          );
        else {
          const results = checks.map(
            ({ mutant: { id, file, location, status }, plain, agrees }) => ({
              id,
              file,
              location,
              status,
              plain,
              agrees,
            }),
          );
          printJson({ seed, checked: checks.length, mismatches, results });
        }
        return mismatches > 0 ? ExitCode.gateFailed : ExitCode.passed;
      },
      signal,
    ),
};
