import type { IgnoreRule, NoiseKind } from '../../model/mutant.ts';
import { ignoredCalls } from './calls.ts';
import { disableComments } from './disable-comments.ts';
import { equivalent } from './equivalent.ts';
import { errorMessage } from './error-message.ts';
import type { FileFilter, Filter, ParsedFile } from './filter.ts';
import { logging } from './logging.ts';
import { svelteCompiler } from './svelte-compiler.ts';
import { userRule } from './user-rule.ts';
import { vueCompiler } from './vue-compiler.ts';

/** The first to give a reason decides, so a mutant is of one kind of noise at most. */
const FILTERS: Filter[] = [
  disableComments,
  vueCompiler,
  svelteCompiler,
  equivalent,
  logging,
  errorMessage,
];

export interface FilterSettings {
  skippedNoise: readonly NoiseKind[];
  /** From `userFiltersOf`. */
  userFilters?: Filter[];
}

/** The filters that options ask for, for one text of one file. */
export const userFiltersOf = (options: {
  ignoreCalls?: string[];
  ignoreMutant?: IgnoreRule;
}): Filter[] => [
  ...(options.ignoreCalls?.length ? [ignoredCalls(options.ignoreCalls)] : []),
  ...(options.ignoreMutant ? [userRule(options.ignoreMutant)] : []),
];

/** All the filters as one. */
export function filterFor(
  file: ParsedFile,
  { skippedNoise, userFilters = [] }: FilterSettings,
): Required<Omit<FileFilter, 'noise'>> {
  const filters = [...userFilters, ...FILTERS].flatMap((filter) => filter(file) ?? []);
  return {
    reasonToIgnore(candidate, surroundings) {
      for (const { reasonToIgnore, noise } of filters) {
        const reason = reasonToIgnore(candidate, surroundings);
        if (!reason) continue;
        if (!noise) return reason;
        if (skippedNoise.includes(noise)) return `${reason} (--include-noise ${noise} runs it)`;
        break;
      }
      return undefined;
    },
    keepsAsWritten: (node) => filters.some(({ keepsAsWritten }) => keepsAsWritten?.(node)),
    warnings: filters.flatMap(({ warnings = [] }) => warnings),
  };
}
