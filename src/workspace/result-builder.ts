import fs from 'node:fs';
import path from 'node:path';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { Mutant, PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type {
  FileResult,
  JudgedMutant,
  JudgedRun,
  Profile,
  RunResult,
  Test,
} from '../model/result.ts';
import { verdictsOf } from '../model/summary.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Baseline } from '../execute/baseline.ts';
import { coverageOf, ratiosOf } from './coverage.ts';
import type { ReachIndex } from '../verdict/reach.ts';

const SLOWEST_TESTS = 5;
const CHANGED = 'The file changed on disk during the run';

type RunFacts = Pick<
  RunResult,
  | 'invocation'
  | 'threshold'
  | 'folderThresholds'
  | 'onlyNew'
  | 'seed'
  | 'interrupted'
  | 'profile'
  | 'impact'
  | 'budget'
  | 'spotChecks'
>;

export function publicPartOf(mutant: PlacedMutant): Mutant {
  const { id, file, operator, category, location, replacement, functionName } = mutant;
  return { id, file, operator, category, location, replacement, functionName };
}

/** Gathers verdicts as they come, and can make a whole result of them at any moment. */
export class ResultBuilder {
  /** The mutants that were judged ahead of their turn. */
  early: PlacedMutant[] = [];
  readonly #root: string;
  readonly #sources: InstrumentedFile[];
  readonly #chosen: Set<PlacedMutant>;
  readonly #judged = new Map<PlacedMutant, JudgedMutant>();
  #baseline: Baseline = { files: [], flakyTests: [], warnings: [], stepDowns: [], suspects: [] };
  #reach: ReachIndex | undefined;

  constructor(root: string, sources: InstrumentedFile[], chosen: PlacedMutant[]) {
    this.#chosen = new Set(chosen);
    this.#root = root;
    this.#sources = sources;
  }

  setBaseline(baseline: Baseline, reach: ReachIndex): void {
    this.#baseline = baseline;
    this.#reach = reach;
  }

  add(mutant: PlacedMutant, verdict: Verdict): JudgedMutant {
    const judged = this.#withVerdict(mutant, verdict);
    this.#judged.set(mutant, judged);
    return judged;
  }

  build(facts: RunFacts): JudgedRun {
    const coverage = coverageOf(this.#root, this.#sources, this.#baseline.files);
    const changed = new Set(this.#sources.filter((source) => this.#hasChanged(source)));
    const files = this.#sources.map((instrumented): FileResult => {
      const { file, source } = instrumented;
      const mutants = instrumented.mutants.map((mutant): JudgedMutant => {
        const judged = this.#finalVerdict(mutant, changed.has(instrumented));
        const isLeft = judged.status === 'Pending' && this.#chosen.has(mutant);
        if (!isLeft && facts.interrupted && this.early.includes(mutant))
          return { ...judged, early: true };
        return isLeft ? { ...judged, unfinished: true } : judged;
      });
      const summary = coverage.fileCoverageFor(path.join(this.#root, file)).toSummary();
      return { file, source, mutants, ...verdictsOf(mutants), coverage: ratiosOf(summary) };
    });
    return {
      ...facts,
      root: this.#root,
      files,
      ...verdictsOf(files.flatMap(({ mutants }) => mutants)),
      coverage: ratiosOf(coverage.getCoverageSummary()),
      istanbul: coverage.toJSON(),
      history: { trend: [], previousScore: null, newlyUndetected: [], newlyDetected: [] },
      tests: facts.invocation?.allKillers ? this.#timedTests() : (this.#reach?.tests ?? []),
      flakyTests: this.#baseline.flakyTests,
      warnings: [
        ...this.#sources.flatMap(({ warnings }) => warnings),
        ...this.#baseline.stepDowns,
        ...this.#baseline.warnings,
        ...[...changed].map(
          ({ file }) => `${file} changed on disk during the run, so none of its verdicts is kept.`,
        ),
      ],
      profile: { ...facts.profile, ...this.#costlyTests() },
    };
  }

  #withVerdict(mutant: PlacedMutant, verdict: Verdict): JudgedMutant {
    const coveredBy = this.#reach?.coveredBy(mutant) ?? [];
    return {
      ...publicPartOf(mutant),
      ...verdict,
      coveredBy,
      static: this.#reach?.isStatic(mutant) ?? false,
      ...(verdict.status === 'Survived' && this.#reach?.differs(mutant) && { differs: true }),
    };
  }

  #finalVerdict(mutant: PlacedMutant, hasChanged: boolean): JudgedMutant {
    if (mutant.ignored)
      return this.#withVerdict(mutant, { status: 'Ignored', statusReason: mutant.ignored });
    if (hasChanged) return this.#withVerdict(mutant, { status: 'Pending', statusReason: CHANGED });
    return this.#judged.get(mutant) ?? this.#withVerdict(mutant, { status: 'Pending' });
  }

  #hasChanged({ file, source }: InstrumentedFile): boolean {
    try {
      return fs.readFileSync(path.join(this.#root, file), 'utf8') !== source;
    } catch {
      return true;
    }
  }

  #timedTests(): Test[] {
    const times = new Map<string | undefined, number>();
    for (const baseline of this.#baseline.files) {
      if (baseline.stepDown?.tier === 'plain') continue;
      for (const { key, milliseconds } of baseline.recording.tests)
        times.set(this.#reach?.idOf(baseline, key), Math.round(10 * milliseconds) / 10);
    }
    return (this.#reach?.tests ?? []).map((test) => ({
      ...test,
      milliseconds: times.get(test.id),
    }));
  }

  #costlyTests(): Pick<Profile, 'slowestTests' | 'freshFiles'> {
    const files = this.#baseline.files.map((baseline) => ({
      ...baseline,
      file: relativeTo(this.#root, baseline.file.path),
    }));
    return {
      slowestTests: files
        .flatMap(({ file, recording }) =>
          recording.tests.map(({ name, milliseconds }) => ({ file, name, milliseconds })),
        )
        .toSorted((a, b) => b.milliseconds - a.milliseconds)
        .slice(0, SLOWEST_TESTS),
      freshFiles: files.flatMap(({ file, stepDown }) =>
        stepDown?.tier === 'fresh' ? [{ file, reason: stepDown.reason }] : [],
      ),
    };
  }
}
