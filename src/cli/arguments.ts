import { parseArgs } from 'node:util';
import type { InferOutput } from 'valibot';
import {
  checkValue,
  flagNameOf,
  OPTION_NAMES,
  OPTIONS,
  type CheckedOptions,
  type Option,
} from '../config/options.ts';
import { FlipmutError } from '../model/errors.ts';
import { didYouMean } from '../model/spelling.ts';

/** Options by their names on the command line. `label` replaces `--name` in the help. */
export type Flags = Record<string, Option & { label?: string; short?: string }>;

type Values<Own extends Flags> = { [Name in keyof Own]?: InferOutput<Own[Name]['schema']> };

export interface Arguments<Own extends Flags = Flags> {
  /** The options that a config file can hold too. */
  options: CheckedOptions;
  /** Every flag that was given, checked, by its name on the command line. */
  flags: Values<Own>;
  words: string[];
  /** Everything after `--`. */
  rest: string[];
}

export const flagsOf = (options: Record<string, Option>): Flags =>
  Object.fromEntries(Object.entries(options).map(([name, each]) => [flagNameOf(name), each]));

export const hasEffect = ({ commands }: Option, command: string): boolean =>
  commands?.includes(command) ?? true;

export const takesValue = (flag: string): boolean =>
  Boolean(flagsOf(OPTIONS)[flagNameOf(flag)]?.placeholder);

/** A repeated flag adds to a list, and replaces any other value. */
const isList = ({ schema }: Option): boolean =>
  [schema, ...((schema as { pipe?: { type: string }[] }).pipe ?? [])].some(
    ({ type }) => type === 'array' || type === 'record',
  );

/** Checks the arguments, and warns of each option that has no effect on the command. */
export function parseArguments(command: string, args: string[], own: Flags): Arguments {
  const known = new Map(Object.entries({ ...flagsOf(OPTIONS), ...own }));
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const types = [...known].map(([name, { placeholder, short }]) => [
    name,
    { type: placeholder ? 'string' : 'boolean', ...(short && { short }) },
  ]);
  const { tokens } = parseArgs({
    // `--flakyRuns` is `--flaky-runs`.
    args: args.slice(0, end).map((argument) => argument.replace(/^--[^=]+/, flagNameOf)),
    options: Object.fromEntries(types),
    strict: false,
    tokens: true,
  });

  const flags: Arguments['flags'] = {};
  const given = new Map<string, Option>();
  const words: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'positional') words.push(token.value);
    if (token.kind !== 'option') continue;
    const { rawName, value, inlineValue } = token;
    const isNegated =
      token.name.startsWith('no-') && known.get(token.name.slice(3))?.placeholder === '';
    const name = isNegated ? token.name.slice(3) : token.name;
    const flag = known.get(name);
    if (!flag) {
      throw new FlipmutError(
        `Unknown option ${rawName}.${didYouMean(name, [...known.keys()], '--') || ` See "flipmut ${command} --help".`}`,
      );
    }
    given.set(name, flag);
    if (!flag.placeholder) {
      if (value !== undefined && value !== 'true' && value !== 'false')
        throw new FlipmutError(`${rawName} takes no value.`);
      flags[name] = !isNegated && value !== 'false';
    } else if (!value || (!inlineValue && value.startsWith('--')))
      throw new FlipmutError(`${rawName} needs a value.`);
    else flags[name] = isList(flag) ? [flags[name] ?? [], value].flat() : value;
  }
  for (const [name, flag] of given) {
    flags[name] = checkValue(flag, flags[name], `--${name}`);
    if (!hasEffect(flag, command))
      console.error(`Warning: --${name} has no effect on "flipmut ${command}".`);
  }
  // A command's own flag hides the option of that name, as the `--budget` of `suggest` does.
  const shared = OPTION_NAMES.filter(
    (name) => flagNameOf(name) in flags && !(flagNameOf(name) in own),
  );
  const options = Object.fromEntries(shared.map((name) => [name, flags[flagNameOf(name)]]));
  return { options, flags, words, rest: args.slice(end + 1) };
}
