import path from 'node:path';
import istanbul, { type CoverageMap, type CoverageSummary } from 'istanbul-lib-coverage';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { Summary } from '../model/result.ts';
import type { FileBaseline } from '../verdict/calibration.ts';

/** The statement and function coverage of the first unmutated run of every test file. */
export function coverageOf(
  root: string,
  sources: InstrumentedFile[],
  baselines: FileBaseline[],
): CoverageMap {
  const hits = new Map<number, number>();
  for (const { recording } of baselines) {
    for (const [probe, count] of recording.probes) hits.set(probe, (hits.get(probe) ?? 0) + count);
  }
  // Istanbul numbers each file's entries from zero.
  const entries = <T>(byProbe: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.values(byProbe).entries());
  const counts = (byProbe: object): Record<string, number> =>
    Object.fromEntries(
      Object.keys(byProbe).map((probe, index) => [index, hits.get(Number(probe)) ?? 0]),
    );

  const map = istanbul.createCoverageMap();
  for (const {
    file,
    coverageMap: { statementMap, fnMap },
  } of sources) {
    map.addFileCoverage({
      path: path.join(root, file),
      statementMap: entries(statementMap),
      fnMap: entries(fnMap),
      branchMap: {},
      s: counts(statementMap),
      f: counts(fnMap),
      b: {},
    });
  }
  return map;
}

export const ratiosOf = ({ statements, functions }: CoverageSummary): Summary['coverage'] => ({
  statements: { covered: statements.covered, total: statements.total },
  functions: { covered: functions.covered, total: functions.total },
});
