import { someOf } from '../execute/ladder.ts';
import { plural } from '../model/spelling.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';

/** The line that tells of the code in the edit tier, if there is any. */
export function asWrittenNotices(sources: InstrumentedFile[]): string[] {
  const mutants = sources.flatMap((source) =>
    source.mutants.filter(
      ({ isEdit, readByCompiler, index }) => isEdit && !readByCompiler && index,
    ),
  );
  const places = new Set(
    mutants.map(({ file, functionName }) => (functionName ? `${functionName} in ${file}` : file)),
  );
  return mutants.length === 0
    ? []
    : [
        `Edit runs for ${plural(mutants.length, 'mutant')} (${someOf([...places])}), because tests fail when that code is instrumented. Each is compiled by itself, one at a time; --force tries the fast way again.`,
      ];
}
