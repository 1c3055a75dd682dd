import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { ExitCode, FlipmutError } from '../model/errors.ts';
import type { JudgedMutant } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { mutantsOf } from '../model/summary.ts';
import { isDetected, isUndetected, STATUSES } from '../model/verdict.ts';
import { Progress } from '../report/progress.ts';
import { colors, mutantDiffLines, placeOf } from '../report/terminal.ts';
import { newSeed, sampleOf } from '../workspace/scope/sample.ts';
import { verify, type Check } from '../commands/verify.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Arguments } from './arguments.ts';
import {
  defineCommand,
  findById,
  inWorkspace,
  json,
  requireLastRun,
  printJson,
} from './command.ts';

const DEFAULT_SAMPLE = 20;

const VERDICTS = STATUSES.filter((status) => isDetected(status) || isUndetected(status));

const FLAGS = {
  sample: option('N', is.count, `Check so many verdicts, drawn at random (${DEFAULT_SAMPLE})`),
  all: toggle('Check every verdict'),
  status: option('LIST', is.list(is.choice(VERDICTS)), `Only ${VERDICTS.join(', ')}`),
  concurrency: option('N', is.count, 'Plain runs at once (1)'),
  json,
};

function mutantsToCheck(
  mutants: JudgedMutant[],
  { words, flags, options }: Arguments<typeof FLAGS>,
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
  const statuses = flags.status ?? VERDICTS;
  const candidates = mutants.filter(({ status }) => statuses.includes(status));
  if (candidates.length === 0)
    throw new FlipmutError('The last report has no verdict of that kind to check.');
  if (flags.all) return { chosen: candidates };
  const seed = options.seed ?? newSeed();
  return { chosen: sampleOf(candidates, flags.sample ?? DEFAULT_SAMPLE, seed), seed };
}

async function check(workspace: Workspace, args: Arguments<typeof FLAGS>): Promise<number> {
  const saved = await requireLastRun(workspace);
  const { chosen, seed } = mutantsToCheck(mutantsOf(saved), args);
  const say = args.flags.json ? () => {} : console.log;
  const sample = seed === undefined ? '' : ` (--seed ${seed})`;
  say(`Checking ${plural(chosen.length, 'mutant')} against plain runs${sample}.`);
  const progress = args.flags.json ? undefined : new Progress('checked', chosen.length);
  const onCheck = ({ mutant, plain, agrees }: Check): void => {
    progress?.step();
    if (agrees) return;
    progress?.clear();
    const cause = `reported ${mutant.status}, but the plain run ${plain}`;
    say(`\n${colors.red('Mismatch')} ${placeOf(workspace.root, mutant)} ${mutant.id}: ${cause}`);
    const source = saved.files.find(({ file }) => file === mutant.file)?.source ?? '';
    for (const line of mutantDiffLines(mutant, source)) say(`  ${line}`);
  };
  // Runs go one at a time unless asked, since not every suite can run beside itself.
  const { concurrency = 1 } = args.flags;
  const { timeout = saved.invocation.timeout } = args.options;
  const checking = verify(workspace, saved, chosen, { concurrency, timeout, onCheck });
  const checks = await checking.finally(() => progress?.stop());
  const mismatches = checks.filter(({ agrees }) => !agrees).length;
  say(
    `${checks.length - mismatches} of ${plural(checks.length, 'verdict')} agree with the plain run.`,
  );
  const results = checks.map(({ mutant: { id, file, location, status }, plain, agrees }) => {
    return { id, file, location, status, plain, agrees };
  });
  if (args.flags.json) printJson({ seed, checked: checks.length, mismatches, results });
  return mismatches > 0 ? ExitCode.gateFailed : ExitCode.passed;
}

export const command = defineCommand({
  flags: FLAGS,
  run: (args, signal) => inWorkspace(args, (workspace) => check(workspace, args), signal),
});
