import * as v from 'valibot';
import { FlipmutError } from '../model/errors.ts';
import { SEVERITIES, type Severity } from '../model/finding.ts';
import { NOISE_KINDS, type NoiseKind } from '../model/mutant.ts';
import type { RunnerName } from '../model/runner.ts';
import { didYouMean } from '../model/spelling.ts';
import { isQuiet, REPORTER_HOOKS, type Reporter } from '../model/reporter.ts';

export const REPORTER_NAMES = [
  'text',
  'json',
  'html',
  'markdown',
  'sarif',
  'gitlab',
  'istanbul',
  'github',
] as const;
export type ReporterName = (typeof REPORTER_NAMES)[number];

type OneOrMany<T> = T | readonly T[];

/** The same names serve the command line, the plugin, the reporter and `flipmut.config.*`. */
export interface Options {
  /** Globs of the files to mutate. `!` excludes, and `file:10-20` limits the lines. */
  mutate?: OneOrMany<string>;
  /** Detected by default. */
  runner?: RunnerName;
  /** The runner's config file. */
  config?: string;
  /** Operators or categories. `!name` excludes; `classic` is the set that StrykerJS also makes. */
  operators?: OneOrMany<string>;
  /** Kinds of mutants to run that are skipped as noise by default. */
  includeNoise?: OneOrMany<NoiseKind | 'all'>;
  /** The lowest passing score, in percent. */
  threshold?: number;
  /** Also fail on a finding this severe or worse. */
  failOn?: Severity;
  /** Globs of files whose findings are P0. `!glob` keeps a file's findings from being P0. */
  securityPaths?: OneOrMany<string>;
  /** Names that make the code which has or uses them P0. `!name` takes a name out. */
  securityNames?: OneOrMany<string>;
  /** The most seconds that one mutant may add to its tests' normal time. Default 30. */
  timeout?: number;
  /** Unmutated runs before mutating. Default 3. */
  flakyRuns?: number;
  /** On a flaky test: stop (the default), or go on without it. */
  flaky?: 'stop' | 'exclude';
  /** The number of workers. From the cores by default. */
  concurrency?: number;
  /** Reach every verdict in a fresh environment. */
  isolate?: boolean;
  /** Run every test file, also those whose imports cannot reach a mutated file. */
  allTests?: boolean;
  /** A git ref. Only functions that changed since the merge base with it are mutated. */
  since?: string;
  /** With `since`: only the changed lines. */
  changedLines?: boolean;
  /** Stay warm, and judge what each save concerns. */
  watch?: boolean;
  /** Reuse nothing from earlier runs. */
  force?: boolean;
  /** Judge at most this many mutants of each function, by priority. */
  maxPerFunction?: number;
  /** Judge only the mutants of one line, drawn at random. */
  extreme?: boolean;
  /** Stop after this many seconds, having judged the most valuable mutants first. */
  budget?: number;
  /** `K/N`: judge only the Kth of N parts. */
  shard?: string;
  /** Judge only this many mutants, drawn at random. */
  sample?: number;
  /** Makes the sample repeatable. */
  seed?: number;
  /** Names, or reporters of your own. Default `text`, `json`, `html`, and `github` in GitHub Actions. */
  reporter?: OneOrMany<ReporterName | Reporter>;
  /** Where reports go. Default `reports/flipmut`. */
  out?: string;
  /** Show where the time went. */
  profile?: boolean;
}

const text = (what: string) => v.pipe(v.string(what), v.nonEmpty(what));
const flag = v.boolean('true or false');

function number(what: string, accepts: (value: number) => boolean) {
  const fromText = (value: unknown): unknown =>
    typeof value === 'string' && value.trim() ? Number(value) : value;
  return v.pipe(v.unknown(), v.transform(fromText), v.number(what), v.check(accepts, what));
}
const count = number('a whole number, 1 or more', (value) => Number.isInteger(value) && value >= 1);

const seconds = number(
  'a number of seconds above 0',
  (value) => value > 0 && Number.isFinite(value),
);

const A_SHARD = 'K/N with K from 1 to N, such as 2/4';
const shard = v.pipe(
  v.string(A_SHARD),
  v.regex(/^\d+\/\d+$/, A_SHARD),
  v.transform((given) => ({ index: parseInt(given), total: Number(given.split('/')[1]) })),
  v.check(({ index, total }) => index >= 1 && index <= total, A_SHARD),
);

function choice<const T extends string>(choices: readonly T[]) {
  const what = `one of ${choices.join(', ')}`;
  return v.pipe(v.string(what), v.toLowerCase(), v.picklist(choices, what));
}

/** Commas separate items, except within a glob's braces. */
function list<Item extends v.GenericSchema>(item: Item) {
  const split = (entry: unknown): unknown[] =>
    typeof entry === 'string'
      ? entry
          .split(/,(?![^{(]*[})])/)
          .map((part) => part.trim())
          .filter(Boolean)
      : [entry];
  return v.pipe(
    v.unknown(),
    v.transform((value) => [value].flat().flatMap(split)),
    v.array(item),
  );
}

const customReporter = v.custom<Reporter>(
  (value) =>
    REPORTER_HOOKS.some((hook) => typeof (value as Reporter | null)?.[hook] === 'function'),
  `a reporter's name, or an object with a method such as onEnd`,
);

const A_SEVERITY = `one of ${SEVERITIES.join(', ')}`;

export const SCHEMAS = {
  mutate: list(text('a glob')),
  runner: choice(['vitest', 'jest']),
  config: text('a path'),
  operators: list(text('an operator or category')),
  includeNoise: list(choice([...NOISE_KINDS, 'all'])),
  threshold: number('a percentage from 0 to 100', (value) => value >= 0 && value <= 100),
  failOn: v.pipe(v.string(A_SEVERITY), v.toUpperCase(), v.picklist(SEVERITIES, A_SEVERITY)),
  securityPaths: list(text('a glob')),
  securityNames: list(text('a name')),
  timeout: seconds,
  flakyRuns: count,
  flaky: choice(['stop', 'exclude']),
  concurrency: count,
  isolate: flag,
  allTests: flag,
  since: text('a git ref'),
  changedLines: flag,
  watch: flag,
  force: flag,
  maxPerFunction: count,
  extreme: flag,
  budget: seconds,
  shard,
  sample: count,
  seed: number('a whole number', Number.isSafeInteger),
  reporter: list(
    v.lazy((entry) => (typeof entry === 'string' ? choice(REPORTER_NAMES) : customReporter)),
  ),
  out: text('a path'),
  profile: flag,
} satisfies Record<keyof Options, v.GenericSchema>;

export type CheckedOptions = {
  [Name in keyof typeof SCHEMAS]?: v.InferOutput<(typeof SCHEMAS)[Name]>;
};

export const OPTION_NAMES = Object.keys(SCHEMAS) as (keyof Options)[];
export const isFlag = (name: keyof Options): boolean => SCHEMAS[name] === flag;
export const flagNameOf = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** `origin` says where the options were written, or is absent for the command line. */
export function checkOptions(given: unknown, origin?: string): CheckedOptions {
  if (given === undefined) return {};
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw new FlipmutError(`The options in ${origin} must be an object.`);
  }
  const checked: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || name === '$schema') continue;
    if (!Object.hasOwn(SCHEMAS, name)) {
      throw new FlipmutError(
        `Unknown option "${name}" in ${origin}.${didYouMean(name, OPTION_NAMES)}`,
      );
    }
    const result = v.safeParse(SCHEMAS[name as keyof Options], value);
    if (!result.success) {
      const label = origin ? `"${name}" in ${origin}` : `--${flagNameOf(name)}`;
      throw new FlipmutError(
        `${label} must be ${result.issues[0].message}, not ${JSON.stringify(value)}.`,
      );
    }
    checked[name] = result.output;
  }
  return checked;
}

const DEFAULTS = {
  mutate: [],
  operators: ['all'],
  includeNoise: [],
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
