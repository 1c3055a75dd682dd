import path from 'node:path';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { Test } from '../model/result.ts';
import type { TestRecord } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import type { FileBaseline } from './calibration.ts';
import { infectedOutsideTests } from './observations.ts';

/** How one test file meets one mutant. */
export interface Encounter {
  baseline: FileBaseline;
  /** The tests in which the mutant may change something. */
  tests: TestRecord[];
  /** The mutant may change something outside tests too, so it has to be on from the start. */
  isStatic: boolean;
}

const isPlain = ({ stepDown }: FileBaseline): boolean => stepDown?.tier === 'plain';

function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** Which tests reach which of the given mutants, and which test files could notice them. */
export class ReachIndex {
  readonly tests: Test[] = [];
  readonly #root: string;
  readonly #idsByFile = new Map<TestFile, Map<string, string>>();
  readonly #coveredBy = new Map<number, string[]>();
  readonly #encounters = new Map<number, Encounter[]>();
  readonly #reachedBy = new Map<number, FileBaseline[]>();
  readonly #mutants: PlacedMutant[];
  readonly #static = new Set<number>();
  readonly #differing = new Set<number>();
  readonly #reachedAnew = new Set<number>();
  readonly #isAllReused: boolean;
  readonly #isAllPlain: boolean;
  readonly #bypassed = new Set<string>();
  /** The bypassed mutants that plain runs of the whole suite meet. */
  readonly #covered = new Set<number>();

  constructor(root: string, baselines: FileBaseline[], mutants: PlacedMutant[]) {
    this.#root = root;
    this.#isAllReused = baselines.length > 0 && baselines.every(({ isReused }) => isReused);
    this.#mutants = mutants;
    this.#isAllPlain = baselines.length > 0 && baselines.every(isPlain);
    this.#addAll(baselines, mutants);
  }

  encountersOf = ({ index }: PlacedMutant): Encounter[] => this.#encounters.get(index) ?? [];
  coveredBy = ({ index }: PlacedMutant): string[] => this.#coveredBy.get(index) ?? [];
  isReached = ({ index }: PlacedMutant): boolean => this.#reachedBy.has(index);
  /** Also the files in which it changes no value. */
  reachedBy = ({ index }: PlacedMutant): FileBaseline[] => this.#reachedBy.get(index) ?? [];
  isStatic = ({ index }: PlacedMutant): boolean => this.#static.has(index);
  differs = ({ index }: PlacedMutant): boolean => this.#differing.has(index);
  /** Whether tests may use its code where no switch and no plain run reaches. */
  isBypassed = ({ index, file, readByCompiler }: PlacedMutant): boolean =>
    !this.#covered.has(index) &&
    (this.#bypassed.has(file) || (readByCompiler === 'across files' && !this.#isAllPlain));

  /** Whether all that is known of its reach comes from an earlier run. */
  isReused({ index }: PlacedMutant): boolean {
    return this.#reachedBy.has(index) ? !this.#reachedAnew.has(index) : this.#isAllReused;
  }

  idOf(baseline: FileBaseline, key: string | undefined): string | undefined {
    return key === undefined ? undefined : this.#idsByFile.get(baseline.file)?.get(key);
  }

  markBypassed(files: string[]): void {
    for (const file of files) this.#bypassed.add(relativeTo(this.#root, file));
  }

  /** Adds plain runs of the whole suite, for these mutants only. */
  cover(mutants: PlacedMutant[], baselines: FileBaseline[]): void {
    for (const { index } of mutants) this.#covered.add(index);
    this.#addAll(baselines, mutants);
  }

  /** For a test file that has gone to a colder tier. Its tests keep their ids. */
  replace(old: FileBaseline, baselines: FileBaseline[]): void {
    for (const [mutant, encounters] of this.#encounters)
      this.#encounters.set(
        mutant,
        encounters.filter(({ baseline }) => baseline !== old),
      );
    for (const [mutant, files] of this.#reachedBy)
      this.#reachedBy.set(
        mutant,
        files.filter((file) => file !== old),
      );
    this.#addAll(baselines, this.#mutants);
  }

  #addAll(baselines: FileBaseline[], mutants: PlacedMutant[]): void {
    const wanted = new Set(mutants.map(({ index }) => index));
    for (const baseline of baselines) {
      if (!this.#idsByFile.has(baseline.file)) this.#addTests(baseline, wanted);
      this.#addEncounters(baseline, mutants, wanted);
    }
  }

  #addTests(baseline: FileBaseline, wanted: Set<number>): void {
    const { file, recording } = baseline;
    const ids = new Map<string, string>();
    this.#idsByFile.set(file, ids);
    const path = relativeTo(this.#root, file.path);
    // A package's suite is named after its folder, which the file's path tells already.
    const label = file.project && !path.startsWith(`${file.project}/`) ? `[${file.project}] ` : '';
    for (const test of recording.tests) {
      if (test.state === 'skipped') continue;
      const id = String(this.tests.length);
      const member = file.members?.find((each) => test.key.startsWith(each));
      // In a group of plain runs, each test stands for a file.
      this.tests.push({
        id,
        file: isPlain(baseline) ? test.key : (member ?? path),
        name: label + test.key,
      });
      ids.set(test.key, id);
      for (const mutant of test.reached ?? [])
        if (wanted.has(mutant)) append(this.#coveredBy, mutant, id);
    }
  }

  #addEncounters(baseline: FileBaseline, mutants: PlacedMutant[], wanted: Set<number>): void {
    const { recording, recordings, isRepeatable } = baseline;
    const infectingTests = new Map<number, TestRecord[]>();
    for (const test of recording.tests) {
      for (const mutant of test.infected ?? [])
        if (wanted.has(mutant)) append(infectingTests, mutant, test);
    }

    const inAnyRun = <Key extends 'reached' | 'infected' | 'reachedOutsideTests'>(
      key: Key,
    ): Set<number> =>
      new Set(recordings.flatMap((run) => run[key]).filter((mutant) => wanted.has(mutant)));
    const [reached, outsideTests] = [inAnyRun('reached'), inAnyRun('reachedOutsideTests')];
    // A mutant that changed no value in these runs may do so in the next, unless all runs are alike.
    const noticeable = isRepeatable ? inAnyRun('infected') : reached;
    const atLoad =
      isRepeatable && !isPlain(baseline)
        ? new Set(recordings.flatMap(infectedOutsideTests))
        : outsideTests;
    const elsewhere = new Set(recordings.flatMap((run) => run.loadedElsewhere));
    if (elsewhere.size > 0) {
      for (const mutant of mutants) {
        if (!elsewhere.has(path.join(this.#root, mutant.file))) continue;
        reached.add(mutant.index);
        noticeable.add(mutant.index);
      }
    }
    // Any file may hold a copy of such a value, whether or not its source ever loads.
    for (const { index, readByCompiler } of isPlain(baseline) ? mutants : []) {
      if (readByCompiler !== 'across files') continue;
      reached.add(index);
      noticeable.add(index);
      outsideTests.delete(index);
      infectingTests.delete(index);
    }
    for (const mutant of reached) append(this.#reachedBy, mutant, baseline);
    if (!baseline.isReused) for (const mutant of reached) this.#reachedAnew.add(mutant);
    for (const mutant of recording.differing ?? []) this.#differing.add(mutant);
    for (const mutant of outsideTests) this.#static.add(mutant);
    for (const mutant of noticeable) {
      const tests = infectingTests.get(mutant) ?? [];
      append(this.#encounters, mutant, { baseline, tests, isStatic: atLoad.has(mutant) });
    }
    this.markBypassed(recordings.flatMap((run) => run.bypassed));
  }
}
