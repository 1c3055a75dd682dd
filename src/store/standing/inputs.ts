// The files other than its own that a source's verdicts rest on, from what its tests were seen to use.
import type { Store } from '../format.ts';
import { filesOf } from '../project-state.ts';
import type { DiskState } from './disk-state.ts';

export interface Inputs {
  /** The test files that load the source, with their helpers, fixtures and snapshots. */
  tests: string[];
  /** What the source imports, directly or not, but no other module that its tests load. */
  imports: string[];
}

export function inputFinder(
  store: Store,
  disk: DiskState,
  isHelper: (file: string) => boolean,
): (file: string) => Inputs {
  const tests = Object.values(store.testFiles).flatMap(({ file, baseline }) => {
    if (!baseline) return [];
    const { code } = baseline.dependencies;
    const used = new Set(filesOf(baseline.dependencies));
    return { code, used, own: [file, ...[...used].filter(isHelper)] };
  });
  return (file) => {
    const loading = tests.filter(({ code }) => file in code);
    const imports = new Set([file]);
    for (const each of imports) {
      // An import of types, or of a module that is always mocked, loads nothing.
      for (const imported of disk.importsOf(each))
        if (!imports.has(imported) && loading.some(({ used }) => used.has(imported)))
          imports.add(imported);
    }
    return {
      tests: [...new Set(loading.flatMap(({ own }) => own))].filter((each) => each !== file),
      imports: [...imports].slice(1),
    };
  };
}
