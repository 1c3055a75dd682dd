// What each StrykerJS option becomes.
import { checkOptions, REPORTER_NAMES, type CheckedOptions } from '../../config/options.ts';
import { FlipmutError } from '../../model/errors.ts';
import { RUNNER_NAMES } from '../../model/plugin.ts';
import { STRYKER_MUTATORS } from '../../mutate/operators/operator.ts';

export interface Translation {
  options: CheckedOptions;
  /** A line for each thing that has no counterpart, or changes its meaning. */
  notes: string[];
  /** Options that steer work which flipmut does not do, or does by itself. */
  needless: string[];
}

const GROUPS = new Set(['thresholds', 'mutator', 'jest', 'vitest']);
const COMMENT = /^\$schema$|_comment$|^\/\//;
const NEEDLESS =
  /^(?:coverageAnalysis|(?:appendP|mutator\.p|p)lugins|packageManager|tempDirName|cleanTempDir|inPlace|symlinkNodeModules|disableTypeChecks|typescriptChecker|incremental(?:File)?|maxTestRunnerReuse|timeoutFactor|jest\.enableFindRelatedTests|vitest\.(?:related|pool))$/;
const TERMINAL_REPORTER = /^(?:clear-text|progress(?:-append-only)?|dots)$/;
const RANGE_WITH_COLUMNS = /:(\d+)(?::\d+)?-(\d+)(?::\d+)?$/;

const ADVICE: Record<string, string> = {
  'thresholds.high': 'only "break" is carried over, as "threshold"',
  'thresholds.low': 'only "break" is carried over, as "threshold"',
  ignoreStatic: 'mutants in code that runs on import are always judged',
  ignorers: 'use "ignoreCalls", "ignoreMutant" or "// flipmut disable" comments',
  ignorePatterns: 'no files are copied; to keep one from being mutated, exclude it in "mutate"',
  buildCommand: 'the tests must import the sources, not a build of them',
  testRunner: 'flipmut follows the test script, or takes --test-command',
  testRunnerNodeArgs: 'put them in NODE_OPTIONS',
  testFiles: 'give test filters on the command line',
  concurrency: 'give a number of workers, or leave it to the default',
  htmlReporter: 'all reports go to the folder that "out" names',
  jsonReporter: 'all reports go to the folder that "out" names',
  'jest.config': 'move these settings to a Jest config file, and name it in "config"',
  'vitest.dir': 'set "test.dir" in the Vitest config',
};

const listOf = (value: unknown): string[] => [value].flat().map(String);

/** `{ thresholds: { low: 1 } }` as `thresholds.low`, without comments and unset options. */
function flatten(config: object, prefix = ''): [name: string, value: unknown][] {
  return Object.entries(config).flatMap(([name, value]: [string, unknown]) => {
    if (COMMENT.test(name) || value === null || value === undefined) return [];
    const isGroup = !prefix && GROUPS.has(name) && typeof value === 'object';
    return isGroup ? flatten(value, `${name}.`) : [[prefix + name, value] as [string, unknown]];
  });
}

function translateGlobs(
  given: string[],
  matchesSources: (glob: string) => boolean,
  notes: string[],
): string[] {
  const globs: string[] = [];
  for (const original of given) {
    const glob = original.replace(RANGE_WITH_COLUMNS, ':$1-$2');
    const isExclusion = glob.startsWith('!');
    if (!isExclusion && !matchesSources(glob)) {
      notes.push(`mutate "${original}": it matches no source file`);
      continue;
    }
    if (glob !== original) notes.push(`mutate "${original}": widened to whole lines`);
    if (!isExclusion && globs.some((earlier) => earlier.startsWith('!')))
      notes.push(`mutate "${original}": kept, but the exclusions before it now apply to it too`);
    globs.push(glob);
  }
  return globs;
}

function translateReporters(given: string[], notes: string[]): string[] {
  // `show` and `verify` read the JSON report.
  const chosen = new Set(['json']);
  for (const name of given) {
    const own = name.toLowerCase().replace(TERMINAL_REPORTER, 'text');
    if (REPORTER_NAMES.some((known) => known === own)) chosen.add(own);
    else notes.push(`the reporter "${name}"`);
  }
  return REPORTER_NAMES.filter((name) => chosen.has(name));
}

function translateExclusions(given: string[], notes: string[]): string[] {
  return given.flatMap((name) => {
    const known = STRYKER_MUTATORS.find((mutator) => mutator.toLowerCase() === name.toLowerCase());
    if (!known) notes.push(`the excluded mutation "${name}": there is no such mutator`);
    return known ? `!${known}` : [];
  });
}

export function translateStrykerOptions(
  config: object,
  matchesSources: (glob: string) => boolean,
): Translation {
  const notes: string[] = [];
  const needless: string[] = [];
  // With the same mutants, the score and its threshold keep their meaning.
  const options: CheckedOptions = { operators: ['classic'] };
  const { testRunner, checkers } = config as Record<string, unknown>;
  const checksTypes = listOf(checkers).includes('typescript');
  const counterparts: Record<string, (value: unknown) => object> = {
    mutate: (value) => ({ mutate: translateGlobs(listOf(value), matchesSources, notes) }),
    testRunner: (runner) => ({ runner }),
    'commandRunner.command': (testCommand) => ({ testCommand }),
    [`${RUNNER_NAMES.find((name) => name === testRunner) ?? 'jest'}.configFile`]: (file) => ({
      config: file,
    }),
    'thresholds.break': (threshold) => ({ threshold }),
    'mutator.excludedMutations': (value) => ({
      operators: ['classic', ...translateExclusions(listOf(value), notes)],
    }),
    reporters: (value) => ({ reporter: translateReporters(listOf(value), notes) }),
    checkers(value) {
      for (const name of listOf(value))
        if (name !== 'typescript') notes.push(`the checker "${name}"`);
      return checksTypes ? { typecheck: true } : {};
    },
    tsconfigFile: (tsconfig) => ({ tsconfig }),
    concurrency: (concurrency) => ({ concurrency }),
    disableBail: (allKillers) => ({ allKillers }),
    timeoutMS: (milliseconds) => ({ timeout: Number(milliseconds) / 1000 }),
  };
  const carry = (name: string, value: unknown): boolean => {
    try {
      Object.assign(options, checkOptions(counterparts[name]?.(value), 'the StrykerJS config'));
      return true;
    } catch (error) {
      if (error instanceof FlipmutError) return false;
      throw error;
    }
  };

  for (const [name, value] of flatten(config)) {
    const isMapped = Object.hasOwn(counterparts, name);
    if (NEEDLESS.test(name) || (name === 'tsconfigFile' && !checksTypes)) needless.push(name);
    else if (!isMapped || !carry(name, value)) {
      const label = isMapped ? `${name} ${JSON.stringify(value)}` : name;
      notes.push(Object.hasOwn(ADVICE, name) ? `${label}: ${ADVICE[name]}` : label);
    }
  }
  return { options, notes, needless };
}
