// Sorts a runner's arguments into its config, its filters and its flags.
import type { FlagSyntax } from '../../model/plugin.ts';

export interface SortedArguments {
  config?: string;
  filters: string[];
  /** Each flag with its values. */
  flags: string[][];
}

/** The same for `--no-file-parallelism` and `--fileParallelism=false`. */
export function flagName(flag: string, { aliases }: FlagSyntax): string {
  const name = flag
    .replace(/^--?(?:no-)?|=.*$/gs, '')
    .replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
  return aliases[name] ?? name;
}

/** A word after an unknown flag stays beside it, so the runner reads it as it always did. */
export function sortArguments(given: string[], syntax: FlagSyntax): SortedArguments {
  const words = given.filter((word) => word !== '--');
  const sorted: SortedArguments = { filters: [], flags: [] };
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (!word.startsWith('-')) {
      sorted.filters.push(word);
      continue;
    }
    const name = flagName(word, syntax);
    const flag = [word];
    const isSwitch = word.startsWith('--no-') || syntax.switches.test(name);
    const takes = (next: string): boolean => {
      if (syntax.lists?.test(name)) return true;
      if (flag.length > 1 || word.includes('=')) return false;
      return !isSwitch || /^(?:true|false|\d+)$/.test(next);
    };
    while (words[0] !== undefined && !words[0].startsWith('-') && takes(words[0]))
      flag.push(words.shift()!);
    const value = flag[1] ?? word.slice(word.indexOf('=') + 1);
    // Jest also takes a config as JSON.
    if (name === 'config' && !value.startsWith('{')) sorted.config = value;
    else if (!syntax.dropped.test(name)) sorted.flags.push(flag);
  }
  return sorted;
}

/** The values that follow any of these flags, as a word or after `=`. */
export const valuesOf = (words: string[], names: string[]): string[] =>
  words
    .flatMap((word) => word.split(/(?<=^-[\w-]+)=/))
    .filter((_, index, all) => names.includes(all[index - 1] ?? ''));
