import { isBuiltin } from 'node:module';
import path from 'node:path';
import type { Settings } from '../config/options.ts';
import { findPackage } from '../config/project.ts';
import { instrument, Numbering, type InstrumentedFile } from '../instrument/instrument.ts';
import { NOISE_KINDS, type Location } from '../model/mutant.ts';
import { isDependencyPath } from '../model/paths.ts';
import type { Runner } from '../model/runner.ts';
import { selectOperators } from '../operators/selection.ts';
import { findSources } from './files.ts';

/** False for an alias or a linked workspace package: those are reloaded with the project. */
function isInstalled(specifier: string, from: string): boolean {
  const name = /^(?:@[^/]+\/)?[^./#][^/]*/.exec(specifier)?.[0];
  return (
    name !== undefined && !isBuiltin(specifier) && isDependencyPath(findPackage(name, from) ?? '')
  );
}

/** Reads and instruments the files in scope. */
export function instrumentScope(
  { root, supportFiles }: Runner,
  settings: Settings,
): { sources: InstrumentedFile[]; numbering: Numbering } {
  const selects = selectOperators(settings.operators);
  const isClassic = settings.operators.some((name) => name.toLowerCase() === 'classic');
  const keepsAll = isClassic || settings.includeNoise.includes('all');
  const skippedNoise = NOISE_KINDS.filter(
    (kind) => !keepsAll && !settings.includeNoise.includes(kind),
  );
  const numbering = new Numbering();
  const sources = findSources(root, settings.mutate, supportFiles).map(
    ({ file, source, ranges }) => {
      const isInRange = ({ start, end }: Location): boolean =>
        ranges?.some(([first, last]) => first <= start.line && end.line <= last) ?? true;
      const isDependency = (specifier: string): boolean =>
        isInstalled(specifier, path.dirname(path.join(root, file)));
      return instrument(
        file,
        source,
        { selects, skippedNoise, isInRange, isDependency },
        numbering,
      );
    },
  );
  return { sources, numbering };
}
