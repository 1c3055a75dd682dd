import * as v from 'valibot';
import { FlipmutError } from '../model/errors.ts';
import { NOISE_KINDS, type IgnoreRule } from '../model/mutant.ts';
import { RUNNER_NAMES } from '../model/plugin.ts';
import { didYouMean } from '../model/spelling.ts';
import { isQuiet, REPORTER_HOOKS, type Reporter } from '../model/reporter.ts';
import * as is from './values.ts';

export const REPORTER_NAMES = [
  'text',
  'lines',
  'json',
  'html',
  'markdown',
  'sarif',
  'gitlab',
  'istanbul',
  'github',
  'agent',
] as const;
export type ReporterName = (typeof REPORTER_NAMES)[number];

const customReporter = v.custom<Reporter>(
  (value) =>
    REPORTER_HOOKS.some((hook) => typeof (value as Reporter | null)?.[hook] === 'function'),
  `a reporter's name, or an object with a method such as onEnd`,
);
const reporters = is.list<ReporterName | Reporter>(
  v.lazy((entry) => (typeof entry === 'string' ? is.choice(REPORTER_NAMES) : customReporter)),
);

export interface Option<Schema extends v.GenericSchema = v.GenericSchema> {
  /** Stands for the value in the help, as `N` does. Empty for a switch. */
  placeholder: string;
  schema: Schema;
  help: string;
  /** The commands on which the option has an effect. Absent on a command's own flag. */
  commands?: string[];
}

export const option = <Schema extends v.GenericSchema>(
  placeholder: string,
  schema: Schema,
  help: string,
  commands?: string[],
): Option<Schema> => ({ placeholder, schema, help, commands });
export const toggle = (help: string, commands?: string[]) => option('', is.boolean, help, commands);

// The commands that judge mutants, choose among them, find them, open the runner, gate and report.
const JUDGE = ['run', 'review', 'suggest', 'known'];
const CHOOSE = [...JUDGE, 'list'];
const FIND = [...CHOOSE, 'show', 'mark', 'serve', 'tests'];
const OPEN = [...FIND, 'init', 'verify', 'comment'];
// The commands that run mutants at all, that may leave some tests out, and that make plain runs.
export const EXECUTE = [...JUDGE, 'serve', 'tests'];
const EXCLUDE = EXECUTE.filter((command) => command !== 'review');
const PLAIN = [...EXECUTE, 'verify'];
const GATE = ['run', 'review', 'merge'];
const REPORT = [...JUDGE, 'merge', 'report'];
const RANK = [...REPORT, 'findings'];
const READ_REPORT = [...RANK, 'tests', 'show', 'verify', 'comment'];

const path = is.text('a path');
const name = is.text('a name');
const command = is.text('a command');
const stopOrExclude = is.choice(['stop', 'exclude']);
const globs = is.list(is.text('a glob'));
const names = is.list(name);
const calls = is.list(is.callPattern);
const noise = is.list(is.choice([...NOISE_KINDS, 'all']));

const MUTANTS = {
  mutate: option('GLOB', globs, 'Files to mutate; ! excludes; file:10-20 limits the lines', FIND),
  operators: option('LIST', names, 'Operators or categories; ! excludes; all or classic', FIND),
  includeNoise: option('LIST', noise, `Also run ${NOISE_KINDS.join(', ')} or all`, FIND),
  ignoreCalls: option('LIST', calls, 'Ignore mutants in these calls, such as metrics.*', FIND),
  since: option('REF', is.text('a git ref'), 'Only functions changed since the merge base', CHOOSE),
  changedLines: toggle('With --since: only the changed lines', CHOOSE),
  typecheck: toggle("Set aside the mutants that the project's TypeScript rejects", EXECUTE),
  tsconfig: option('FILE', path, 'With --typecheck: the config, in place of the nearest', EXECUTE),
  maxPerFunction: option('N', is.count, 'At most so many mutants a function, by priority', CHOOSE),
  sample: option('N', is.count, 'Only so many mutants, drawn at random', CHOOSE),
  extreme: toggle('Only the mutants of one line, drawn at random', CHOOSE),
  seed: option('N', is.integer, 'Makes a random choice repeatable', [...CHOOSE, 'verify']),
  budget: option('SECONDS', is.seconds, 'Stop after this long; the most valuable go first', JUDGE),
  shard: option('K/N', is.shard, 'Only the Kth of N even parts, written K/N', CHOOSE),
};
const TESTS = {
  runner: option('NAME', is.choice(RUNNER_NAMES), 'The test runner; detected by default', OPEN),
  config: option('FILE', path, "The runner's config file", OPEN),
  testScript: option('NAME', name, 'The script that runs the tests, or none (test)', OPEN),
  testCommand: option('CMD', command, 'Any command that runs the tests; slower', OPEN),
  allTests: toggle('Also test files whose imports reach no mutated file', EXCLUDE),
};
const EXECUTION = {
  watch: toggle('Keep the workers running, and judge what each save concerns', ['run']),
  force: toggle('Reuse nothing from earlier runs', EXECUTE),
  concurrency: option('N', is.count, 'Workers; from the cores by default', EXECUTE),
  timeout: option(
    'SECONDS',
    is.seconds,
    "The most one mutant may add to its tests' time (30)",
    PLAIN,
  ),
  flakyRuns: option('N', is.count, 'Unmutated runs before mutating (3)', EXECUTE),
  flaky: option('stop|exclude', stopOrExclude, 'What to do on a flaky test (stop)', EXCLUDE),
  failing: option(
    'stop|exclude',
    stopOrExclude,
    'What to do on a test that fails without any mutant (stop)',
    EXCLUDE,
  ),
  spotChecks: option(
    'N',
    is.number('a whole number, 0 or more', (value) => Number.isInteger(value) && value >= 0),
    'Verdicts to check by a real edit (as many as fit in 5% of the time)',
    EXECUTE,
  ),
  isolate: toggle('Reach every verdict in a fresh environment', EXECUTE),
  allKillers: toggle('Find every test that kills a mutant, for flipmut tests; slower', [
    'run',
    'serve',
    'tests',
  ]),
  reset: option('COMMAND', command, "Restores the tests' servers after a run", EXECUTE),
  copyExclude: option('GLOB', globs, "Leave these out of the project's disposable copy", PLAIN),
};
const RESULTS = {
  threshold: option('N', is.percentage, 'Exit with 1 below this score, in percent', GATE),
  folderThresholds: option('LIST', is.percentageByFolder, 'The same by folder: src/core=90', GATE),
  failOn: option('P0|P1|P2', is.severity, 'Exit with 1 on a finding this severe or worse', GATE),
  onlyNew: toggle('Hold only new findings to --fail-on', GATE),
  securityPaths: option('LIST', globs, 'Files whose findings are P0; ! takes files out', RANK),
  securityNames: option('LIST', names, 'Names that make code P0; ! takes names out', RANK),
  reporter: option('LIST', reporters, `Any of ${REPORTER_NAMES.join(', ')}`, REPORT),
  out: option('DIR', path, 'Where reports go (reports/flipmut)', READ_REPORT),
  profile: toggle('Show where the time went', ['run']),
};

/** Options that a command line cannot hold, so the help leaves them out. */
const IN_SCRIPTS = {
  ignoreMutant: option(
    'FUNCTION',
    v.custom<IgnoreRule>(
      (value) => typeof value === 'function',
      'a function, which takes a flipmut.config.js or .ts',
    ),
    'Returns true or a reason for a mutant to ignore; not possible in JSON',
    FIND,
  ),
};

/** An entry in a section gives an option its type, check, flag, help and place in the JSON schema. */
export const SECTIONS = {
  'What to mutate': MUTANTS,
  'Which tests': TESTS,
  'How to run': EXECUTION,
  Results: RESULTS,
};
export const OPTIONS = { ...MUTANTS, ...TESTS, ...EXECUTION, ...RESULTS, ...IN_SCRIPTS };
type Table = typeof OPTIONS;

/** The same names serve the command line, the plugin, the reporter and `flipmut.config.*`. */
export type Options = { [Name in keyof Table]?: v.InferInput<Table[Name]['schema']> };
export type CheckedOptions = { [Name in keyof Table]?: v.InferOutput<Table[Name]['schema']> };

export const OPTION_NAMES = Object.keys(OPTIONS) as (keyof Options)[];
export const flagNameOf = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** `label` names the option in an error. */
export function checkValue({ schema }: Option, value: unknown, label: string): unknown {
  const { success, output, issues } = v.safeParse(schema, value);
  if (success) return output;
  throw new FlipmutError(`${label} must be ${issues[0].message}, not ${JSON.stringify(value)}.`);
}

/** `origin` says where the options were written. */
export function checkOptions(given: unknown, origin: string): CheckedOptions {
  if (given === undefined) return {};
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw new FlipmutError(`The options in ${origin} must be an object.`);
  }
  const checked: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || name === '$schema') continue;
    if (!Object.hasOwn(OPTIONS, name)) {
      throw new FlipmutError(
        `Unknown option "${name}" in ${origin}.${didYouMean(name, OPTION_NAMES)}`,
      );
    }
    checked[name] = checkValue(OPTIONS[name as keyof Options], value, `"${name}" in ${origin}`);
  }
  return checked;
}

const DEFAULTS = {
  mutate: [],
  operators: ['all'],
  includeNoise: [],
  copyExclude: [],
  timeout: 30,
  flakyRuns: 3,
  flaky: 'stop',
  isolate: false,
  changedLines: false,
  get reporter(): ReporterName[] {
    const inActions = process.env['GITHUB_ACTIONS'] === 'true';
    return ['text', 'json', 'html', ...(inActions ? (['github'] as const) : [])];
  },
  out: 'reports/flipmut',
  profile: false,
} satisfies CheckedOptions;

export type Settings = CheckedOptions & Required<Pick<CheckedOptions, keyof typeof DEFAULTS>>;

/** Later layers win. */
export const settingsFrom = (...layers: CheckedOptions[]): Settings =>
  Object.assign({}, DEFAULTS, ...layers);

/** Without the reporters that print to standard output. */
export const quieted = (settings: Settings): Settings => ({
  ...settings,
  reporter: settings.reporter.filter(isQuiet),
  profile: false,
});
