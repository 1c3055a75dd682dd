import path from 'node:path';
import { isFile } from '../../analysis/files.ts';
import type { Settings } from '../../config/options.ts';
import { isInstalled } from '../../config/project.ts';
import { applyMarks } from '../../store/equivalents.ts';
import { userFiltersOf } from '../../mutate/filters/index.ts';
import { instrument, Numbering, type InstrumentedFile } from '../../mutate/instrument.ts';
import { FlipmutError } from '../../model/errors.ts';
import { NOISE_KINDS, type Location } from '../../model/mutant.ts';
import type { Runner } from '../../model/runner.ts';
import { selectOperators } from '../../mutate/operators/selection.ts';
import { findSources } from './files.ts';

export interface Scope {
  /** All the files in scope, instrumented or not. */
  files: Set<string>;
  sources: InstrumentedFile[];
  numbering: Numbering;
  /** Files without mutants that cannot even take fuel, by absolute path. */
  unfuelled: string[];
  /** Which files these are and why, in one line, unless the user has named them. */
  reason?: string;
}

interface Shortcuts {
  only?: (file: string, files: Set<string>) => boolean;
  /** The unchanged files of this scope are kept as they are, numbers and all. */
  earlier?: Scope;
  /** By file, the regions to leave as written. */
  asWritten?: Record<string, string[]>;
  /** If given, a file that does not parse is left out and does not end the work. */
  onUnparsable?: (file: string, error: FlipmutError) => void;
}

/** Reads and instruments the files in scope. */
export function instrumentScope(
  runner: Runner,
  settings: Settings,
  { only, earlier, asWritten = {}, onUnparsable }: Shortcuts = {},
): Scope {
  const { root } = runner;
  const selects = selectOperators(settings.operators);
  const isClassic = settings.operators.some((name) => name.toLowerCase() === 'classic');
  const keepsAll = isClassic || settings.includeNoise.includes('all');
  const skippedNoise = NOISE_KINDS.filter(
    (kind) => !keepsAll && !settings.includeNoise.includes(kind),
  );
  const numbering = earlier?.numbering ?? new Numbering();
  const known = new Map(earlier?.sources.map((source) => [source.file, source]));
  const warnings: string[] = [];
  let reason: string | undefined;
  const found = findSources(runner, settings.mutate, {
    warn: (text) => warnings.push(text),
    explain: (text) => (reason = text),
  });
  const files = new Set(found.map(({ file }) => file));
  const sources = found
    .filter(({ file }) => only?.(file, files) ?? true)
    .flatMap(({ file, source, ranges }) => {
      if (known.get(file)?.source === source) return known.get(file)!;
      const isInRange = ({ start, end }: Location): boolean =>
        ranges?.some(([first, last]) => first <= start.line && end.line <= last) ?? true;
      const isDependency = (specifier: string): boolean =>
        isInstalled(specifier, path.dirname(path.join(root, file)));
      try {
        return instrument(
          file,
          source,
          {
            selects,
            skippedNoise,
            userFilters: userFiltersOf(settings),
            root,
            inlinesEnums: !runner.warm || runner.warm.inlinesEnums,
            isInRange,
            isDependency,
            asWritten: asWritten[file],
          },
          numbering,
        );
      } catch (error) {
        if (!onUnparsable || !(error instanceof FlipmutError)) throw error;
        onUnparsable(file, error);
        return [];
      }
    });
  // Warnings reach the result with a source, and one that is kept from before has them already.
  if (!earlier) sources[0]?.warnings.push(...warnings);
  applyMarks(root, sources);
  const unfuelled = Object.keys(asWritten)
    .filter((file) => !sources.some((source) => source.file === file))
    .map((file) => path.join(root, file))
    .filter(isFile);
  return { files, sources, numbering, unfuelled, reason };
}
