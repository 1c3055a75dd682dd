import type { NoiseKind } from '../../model/mutant.ts';
import { disableComments } from './disable-comments.ts';
import { equivalent } from './equivalent.ts';
import { errorMessage } from './error-message.ts';
import type { FileFilter, Filter, ParsedFile } from './filter.ts';
import { logging } from './logging.ts';
import { svelteCompiler } from './svelte-compiler.ts';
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

/** All the filters as one. */
export function filterFor(
  file: ParsedFile,
  skippedNoise: readonly NoiseKind[],
): Required<Omit<FileFilter, 'noise'>> {
  const filters = FILTERS.flatMap((filter) => filter(file) ?? []);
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
