import { parseArgs } from 'node:util';
import {
  checkOptions,
  flagNameOf,
  isFlag,
  OPTION_NAMES,
  type CheckedOptions,
} from '../config/options.ts';
import { FlipmutError } from '../model/errors.ts';
import { didYouMean } from '../model/spelling.ts';

const LISTS = new Set([
  'mutate',
  'operators',
  'include-noise',
  'reporter',
  'security-paths',
  'security-names',
  'project',
  'status',
]);

export type FlagKinds = Record<string, 'string' | 'boolean'>;

export interface Arguments {
  options: CheckedOptions;
  /** The command's own flags. */
  flags: Record<string, string | string[] | boolean | undefined>;
  words: string[];
  /** Everything after `--`. */
  rest: string[];
}

export const takesValue = (flag: string): boolean =>
  OPTION_NAMES.some((name) => flagNameOf(name) === flagNameOf(flag) && !isFlag(name));

export function parseArguments(args: string[], ownFlags: FlagKinds): Arguments {
  const kinds: FlagKinds = { ...ownFlags };
  for (const name of OPTION_NAMES) kinds[flagNameOf(name)] = isFlag(name) ? 'boolean' : 'string';
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const { tokens } = parseArgs({
    // `--flakyRuns` is `--flaky-runs`.
    args: args.slice(0, end).map((argument) => argument.replace(/^--[^=]+/, flagNameOf)),
    options: Object.fromEntries(
      Object.entries(kinds).map(([name, type]) => [
        name,
        name === 'test-name-pattern' ? { type, short: 't' } : { type },
      ]),
    ),
    strict: false,
    tokens: true,
  });

  const values: Arguments['flags'] = {};
  const words: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'positional') words.push(token.value);
    if (token.kind !== 'option') continue;
    const { rawName, value, inlineValue } = token;
    const isNegated = token.name.startsWith('no-') && kinds[token.name.slice(3)] === 'boolean';
    const name = isNegated ? token.name.slice(3) : token.name;
    if (!Object.hasOwn(kinds, name)) {
      throw new FlipmutError(
        `Unknown option ${rawName}.${didYouMean(name, Object.keys(kinds), '--') || ' See "flipmut --help".'}`,
      );
    }
    if (kinds[name] === 'boolean') {
      if (value !== undefined && value !== 'true' && value !== 'false')
        throw new FlipmutError(`${rawName} takes no value.`);
      values[name] = !isNegated && value !== 'false';
    } else if (!value || (!inlineValue && value.startsWith('--')))
      throw new FlipmutError(`${rawName} needs a value.`);
    else
      values[name] = LISTS.has(name)
        ? [...((values[name] as string[] | undefined) ?? []), value]
        : value;
  }
  const options = checkOptions(
    Object.fromEntries(OPTION_NAMES.map((name) => [name, values[flagNameOf(name)]])),
  );
  return { options, flags: values, words, rest: args.slice(end + 1) };
}
