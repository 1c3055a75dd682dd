import { ExitCode, FlipmutError } from '../model/errors.ts';
import type { JudgedMutant } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { isDetected, isUndetected, STATUSES } from '../model/verdict.ts';
import { Progress } from '../report/progress.ts';
import { colors, diffOf, inert, placeOf } from '../report/terminal.ts';
import { newSeed, sampleOf } from '../workspace/scope/sample.ts';
import { verify, type Check } from '../commands/verify.ts';
import type { Arguments } from './arguments.ts';
import { findById, lastRunOf, printJson, type Command } from './command.ts';

const DEFAULT_SAMPLE = 20;

const hasVerdict = ({ status }: { status: JudgedMutant['status'] }): boolean =>
  isDetected(status) || isUndetected(status);

function choose(
  mutants: JudgedMutant[],
  { words, flags, options }: Arguments,
): { chosen: JudgedMutant[]; seed?: number } {
  if (words.length > 0) {
    const chosen = words.map((id) => {
      const mutant = findById(mutants, id);
      if (!mutant) throw new FlipmutError(`The last report has no mutant with the id "${id}".`);
      if (!hasVerdict(mutant))
        throw new FlipmutError(`Mutant ${id} is ${mutant.status}, so it has no verdict to check.`);
      return mutant;
    });
    return { chosen };
  }
  const known = STATUSES.filter((status) => hasVerdict({ status }));
  const statuses = (flags['status'] as string[] | undefined)
    ?.flatMap((list) => list.split(','))
    .map((name) => {
      const status = known.find((candidate) => candidate.toLowerCase() === name.toLowerCase());
      if (!status)
        throw new FlipmutError(`--status must be one of ${known.join(', ')}, not "${name}".`);
      return status;
    });
  const candidates = mutants.filter(({ status }) => (statuses ?? known).includes(status));
  if (candidates.length === 0)
    throw new FlipmutError('The last report has no verdict of that kind to check.');
  if (flags['all']) return { chosen: candidates };
  const seed = options.seed ?? newSeed();
  return { chosen: sampleOf(candidates, options.sample ?? DEFAULT_SAMPLE, seed), seed };
}

export const command: Command = {
  flags: { json: 'boolean', all: 'boolean', status: 'string' },
  async run(args, signal) {
    const { root, saved, reportFile } = await lastRunOf(args);
    if (!saved) throw new FlipmutError(`There is no report at ${reportFile}. Run flipmut first.`);
    const { chosen, seed } = choose(saved.mutants, args);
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
      for (const line of diffOf(mutant, saved.sources.get(mutant.file)!)) console.log(`  ${line}`);
    };
    // One at a time unless asked, since not every suite can run beside itself.
    const { concurrency = 1, timeout = saved.invocation.timeout } = args.options;
    const checks = await verify(saved, chosen, {
      root,
      concurrency,
      timeout,
      signal,
      onCheck,
      onNotice: (text) => console.error(`Warning: ${inert(text)}`),
    }).finally(() => progress?.stop());
    const mismatches = checks.filter(({ agrees }) => !agrees).length;
    if (speaks)
      console.log(
        `${checks.length - mismatches} of ${plural(checks.length, 'verdict')} agree with the plain run.`,
      );
    else {
      const results = checks.map(({ mutant: { id, file, location, status }, plain, agrees }) => ({
        id,
        file,
        location,
        status,
        plain,
        agrees,
      }));
      printJson({ seed, checked: checks.length, mismatches, results });
    }
    return mismatches > 0 ? ExitCode.gateFailed : ExitCode.passed;
  },
};
