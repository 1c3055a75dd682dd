import type { Input } from '../model/inputs.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { TestFile } from '../model/test-file.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import type { Depth, TrialResult } from '../verdict/trial-result.ts';

/** What the engine may take from earlier runs, and leave for later ones. Nothing stale is handed out. */
export interface Recall {
  baselineOf(file: TestFile): FileBaseline | 'unrelated' | undefined;
  resultOf(mutant: PlacedMutant, file: TestFile, depth: Depth): TrialResult | undefined;
  /** The test that last killed the mutant, by its file's path and its name in reports. Only a hint. */
  lastKillerOf(mutant: PlacedMutant): { path: string; name: string } | undefined;
  /** Why an earlier run found that the file, as it still is, needs plain runs. */
  whyPlain(file: TestFile): string | undefined;
  keepWhyPlain(file: TestFile, reason: string): void;
  keepInputs(file: TestFile, inputs: Input[]): void;
  keepBaseline(file: TestFile, baseline: FileBaseline | 'unrelated'): void;
  keepResult(mutant: PlacedMutant, file: TestFile, depth: Depth, result: TrialResult): void;
}
