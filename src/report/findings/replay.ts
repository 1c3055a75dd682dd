import type { Mutant } from '../../model/mutant.ts';

/** The options that decide which mutants exist and which tests judge them. */
export interface ReplayOptions {
  config?: string;
  operators?: string[];
  includeNoise?: string[];
  ignoreCalls?: string[];
  filters?: string[];
  runnerArgs?: string[];
}

const forShell = (word: string): string =>
  /^[\w./:=,@+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** Names lines rather than ids, so that it also works on a machine that has no report. */
export function replayOf(mutants: Mutant[], options: ReplayOptions): string {
  const {
    config,
    operators = [],
    includeNoise,
    ignoreCalls,
    filters = [],
    runnerArgs = [],
  } = options;
  let [first, last] = [Infinity, 0];
  for (const { location } of mutants) {
    first = Math.min(first, location.start.line);
    last = Math.max(last, location.end.line);
  }
  const flag = (name: string, value: string | undefined): string[] =>
    value ? [`--${name}=${value}`] : [];
  const words = [
    ...(filters.length > 0 ? ['run', ...filters] : []),
    ...flag('mutate', `${mutants[0]!.file}:${first === last ? first : `${first}-${last}`}`),
    ...flag('config', config),
    ...flag('operators', operators.join() === 'all' ? '' : operators.join()),
    ...flag('include-noise', includeNoise?.join()),
    ...flag('ignore-calls', ignoreCalls?.join()),
    ...(runnerArgs.length > 0 ? ['--', ...runnerArgs] : []),
  ];
  return `npx flipmut ${words.map(forShell).join(' ')}`;
}
