import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { digestOf } from '../analysis/digest.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import type { Recall } from '../execute/recall.ts';
import { MAX_REASON_LENGTH } from '../verdict/policy.ts';
import type { Depth, TrialResult } from '../verdict/trial-result.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { namesOf, type Input } from '../model/inputs.ts';
import { memoized } from '../model/memoized.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import { relativeTo } from '../model/paths.ts';
import type { TestFile } from '../model/test-file.ts';
import { STATE_FOLDER } from '../config/project.ts';
import type { Session } from '../config/session.ts';
import { decodeBaseline, encodeBaseline } from './baseline-codec.ts';
import { DependencyReader, joined } from './dependencies.ts';
import type { StoredResults, Dependencies, Store, StoredTestFile } from './format.ts';
import { ImportCache } from './import-cache.ts';
import { setupOf } from './setup.ts';
import { SourceParts } from './source-parts.ts';
import { filesOf, ProjectState } from './project-state.ts';

export interface FileUsage {
  used: string[];
  /** Read once and kept in memory, by the runner or by a worker. */
  cached: string[];
}

/** What this run knows of one test file. */
interface TestFileEntry {
  key: string;
  file: string;
  /** The stored results whose dependencies are unchanged. */
  batches: StoredResults[];
  inputs: Set<Input>;
  /** What its unmutated runs depended on, whether those are stored or new. */
  dependencies?: Dependencies;
  newBaseline?: FileBaseline | 'unrelated';
  results: StoredResults['results'];
  whyPlain?: string;
}

/** Serves the stored baselines and results that are still valid, and collects new ones to store. */
export class ResultCache implements Recall {
  readonly store: Store;
  readonly imports: ImportCache;
  readonly #session: Session;
  readonly #root: string;
  readonly #sources: Map<string, InstrumentedFile>;
  readonly #project: ProjectState;
  readonly #reader: DependencyReader;
  readonly #entries = new Map<TestFile, TestFileEntry>();
  readonly #keys = memoized((mutant: PlacedMutant) => this.#partsOf(mutant.file)!.keyOf(mutant));
  /** The files that a dependency or the set-up read once and kept, in any test file's baseline. */
  readonly #cached = new Set<string>();

  constructor(session: Session, store: Store, sources: InstrumentedFile[], startedAt: number) {
    const { root } = session.runner;
    this.store = store;
    this.#session = session;
    this.#root = root;
    this.#sources = new Map(sources.map((source) => [source.file, source]));
    const setup = setupOf(session);
    this.#reader = new DependencyReader(root, this.#sources, setup.files);
    this.#project = new ProjectState({
      root,
      startedAt,
      setup,
      outputs: [STATE_FOLDER, session.settings.out]
        .map((folder) => path.resolve(root, folder))
        .filter((folder) => folder !== root),
      environment: session.environment,
      printOf: (file) => this.#partsOf(file)?.print,
    });
    this.imports = new ImportCache(root, this.#project, session.settings.force === true);
  }

  baselineOf(file: TestFile): FileBaseline | 'unrelated' | undefined {
    const entry = this.#entryOf(file);
    if (entry.newBaseline) return entry.newBaseline;
    const stored = this.#storedAt(entry.key)?.baseline;
    if (!stored || !this.#project.isUnchanged(stored.dependencies)) return undefined;
    this.#setDependencies(entry, stored.dependencies);
    return decodeBaseline(stored, file, this.#sources);
  }

  resultOf(mutant: PlacedMutant, file: TestFile, depth: Depth): TrialResult | undefined {
    const { batches, inputs } = this.#entryOf(file);
    if (batches.length === 0 || inputs.has('unknown:files')) return undefined;
    const key = this.#keyOf(mutant, depth);
    return batches.map(({ results }) => results[mutant.file]?.[key]).find(Boolean);
  }

  lastKillerOf({ id }: PlacedMutant): { path: string; name: string } | undefined {
    const killer = this.store.mutants[id]?.killer;
    return killer && { path: path.join(this.#root, killer.file), name: killer.name };
  }

  whyPlain(file: TestFile): string | undefined {
    const { plain } = this.#storedAt(this.#entryOf(file).key) ?? {};
    return plain && this.#project.isUnchanged(plain.dependencies) ? plain.reason : undefined;
  }

  keepWhyPlain(file: TestFile, whyPlain: string): void {
    Object.assign(this.#entryOf(file), { whyPlain, batches: [], results: {} });
  }

  /** For a file that has gone to a colder tier. Its results so far no longer count. */
  replaceBaseline(file: TestFile, newBaseline: FileBaseline): void {
    Object.assign(this.#entryOf(file), { newBaseline, batches: [], results: {} });
  }

  keepInputs(file: TestFile, inputs: Input[]): void {
    const entry = this.#entryOf(file);
    for (const input of inputs) entry.inputs.add(input);
  }

  keepBaseline(file: TestFile, baseline: FileBaseline | 'unrelated'): void {
    const entry = this.#entryOf(file);
    const reached =
      baseline === 'unrelated' ? [] : baseline.recordings.flatMap((run) => run.reached);
    this.keepInputs(file, this.#session.runner.setup.inputs());
    if (entry.file) entry.inputs.add(`module:${file.path}`);
    this.#setDependencies(entry, this.#reader.read(entry.inputs, [...new Set(reached)]));
    entry.newBaseline = baseline;
  }

  #setDependencies(entry: TestFileEntry, dependencies: Dependencies): void {
    entry.dependencies = dependencies;
    for (const file of namesOf('cached', dependencies.others)) this.#cached.add(file);
  }

  keepResult(mutant: PlacedMutant, file: TestFile, depth: Depth, result: TrialResult): void {
    const { results } = this.#entryOf(file);
    let stored = result;
    if (result.kind === 'failed') {
      const message = stripVTControlCharacters(result.failure.error.message);
      const error = { message: message.slice(0, MAX_REASON_LENGTH) };
      stored = { ...result, failure: { ...result.failure, error } };
    }
    (results[mutant.file] ??= {})[this.#keyOf(mutant, depth)] = stored;
  }

  /** The modules and data files that a test file is known to use. */
  filesUsedBy(file: TestFile): string[] {
    const { dependencies, inputs, file: own } = this.#entryOf(file);
    const used = filesOf(dependencies ?? this.#reader.read(inputs));
    // Cached files count for all, since it is chance which test files ran after one was read.
    return [...new Set([own, ...used, ...this.#cached])];
  }

  /** The files that all test files together used, by absolute path. */
  fileUsage(): FileUsage {
    const inputs = [...this.#entries.values()].flatMap((entry) => [...entry.inputs]);
    const used = new Set([...this.#entries.keys()].flatMap((file) => this.filesUsedBy(file)));
    return {
      used: [...used].map((file) => path.resolve(this.#root, file)),
      cached: [...new Set(namesOf('cached', [...inputs, ...this.#session.runner.setup.inputs()]))],
    };
  }

  /** Names the input, other than code, whose change has cost most of the stored results. */
  whyNotReused(): string[] {
    const { marks } = this.store;
    const lost = new Map<string, number>();
    let total = 0;
    for (const { key } of this.#entries.values()) {
      for (const { dependencies, results } of this.#storedAt(key)?.batches ?? []) {
        const count = Object.values(results).flatMap(Object.keys).length;
        total += count;
        if (this.#project.isUnchanged(dependencies)) continue;
        for (const [name, mark] of new Map(this.#project.marksOf(dependencies)))
          if (marks && marks[name] !== mark) lost.set(name, (lost.get(name) ?? 0) + count);
      }
    }
    const names = [...lost].filter(([, count]) => count > total / 2).map(([name]) => name);
    const more = names.length > 3 ? ` and ${names.length - 3} more inputs` : '';
    const cause = `a change to ${names.slice(0, 3).join(', ')}${more}`;
    return names.length > 0 ? [`Most stored verdicts were not reused, because of ${cause}.`] : [];
  }

  /** What is worth keeping of each test file that this run has looked at. */
  testFiles(): Store['testFiles'] {
    const isUnchanged = this.#project.unchangedSinceStart();
    const bypassed = (this.#session.runner.warm?.bypassedSources() ?? []).map((file) =>
      relativeTo(this.#root, file),
    );
    // A plugin may read more with each file that it transforms.
    for (const file of this.#entries.keys())
      this.keepInputs(file, this.#session.runner.setup.inputs());
    const entries = [...this.#entries.values()].flatMap((entry): [string, StoredTestFile][] => {
      const { key, file, inputs, dependencies, newBaseline, whyPlain: reason } = entry;
      if (reason) {
        const own = this.#project.withDigest({ code: { [file]: 'all' }, others: [] });
        return [[key, { file, batches: [], plain: { reason, dependencies: own } }]];
      }
      if (!dependencies) return [];
      const all = joined([
        dependencies,
        this.#reader.read(inputs),
        ...entry.batches.map((batch) => batch.dependencies),
      ]);
      if (!isUnchanged(all)) return [];
      if (inputs.has('unknown:files') || bypassed.some((source) => source in all.code))
        return [[key, { file, batches: [] }]];
      const hashed = newBaseline && this.#project.withDigest(dependencies);
      const baseline = hashed
        ? encodeBaseline(newBaseline, hashed, this.#sources)
        : this.store.testFiles[key]?.baseline;
      const results = this.#mergedResults([
        ...entry.batches.map((batch) => batch.results),
        entry.results,
      ]);
      const batches =
        Object.keys(results).length > 0
          ? [{ dependencies: this.#project.withDigest(all), results }]
          : [];
      return [[key, { file, baseline, batches }]];
    });
    return Object.fromEntries(entries);
  }

  saveTo(store: Store): void {
    const readBySetup = new Set(this.#session.runner.setup.inputs());
    if (!readBySetup.has('unknown:files')) this.imports.save(() => this.#reader.read(readBySetup));
    const keys = new Set([...this.#entries.values()].map(({ key }) => key));
    const saved = this.testFiles();
    Object.assign(store.testFiles, saved);
    const all = Object.values(saved).flatMap(({ batches }) => batches.map((it) => it.dependencies));
    const marks = all.length > 0 ? this.#project.marksOf(joined(all)) : [];
    store.marks = { ...store.marks, ...Object.fromEntries(marks) };
    for (const [key, { file }] of Object.entries(store.testFiles)) {
      if (file ? !fs.existsSync(path.join(this.#root, file)) : !keys.has(key))
        delete store.testFiles[key];
    }
  }

  /** Merges results, dropping those for code that is gone so that the store cannot grow. */
  #mergedResults(all: StoredResults['results'][]): StoredResults['results'] {
    const merged: StoredResults['results'] = {};
    for (const [file, results] of all.flatMap((each) => Object.entries(each))) {
      const parts = this.#partsOf(file);
      const kept = Object.entries(results).filter(([key]) => parts?.hasCodeOf(key) ?? true);
      merged[file] = { ...merged[file], ...Object.fromEntries(kept) };
    }
    return merged;
  }

  #partsOf(file: string): SourceParts | undefined {
    const source = this.#sources.get(file);
    return source && SourceParts.of(source);
  }

  #keyOf(mutant: PlacedMutant, depth: Depth): string {
    return this.#keys(mutant) + (depth === 'fresh' ? ' fresh' : '');
  }

  #storedAt(key: string): StoredTestFile | undefined {
    return this.#session.settings.force ? undefined : this.store.testFiles[key];
  }

  #entryOf(testFile: TestFile): TestFileEntry {
    const known = this.#entries.get(testFile);
    if (known) return known;
    const file = relativeTo(this.#root, testFile.path);
    // A group of plain runs has no file of its own.
    const group = [testFile.members, this.#session.invocation.filters];
    const name = file || `plain ${digestOf(JSON.stringify(group))}`;
    const key = testFile.project ? `[${testFile.project}] ${name}` : name;
    const stored = this.#storedAt(key)?.batches ?? [];
    const batches = stored.filter(({ dependencies }) => this.#project.isUnchanged(dependencies));
    const entry: TestFileEntry = { key, file, batches, inputs: new Set(), results: {} };
    this.#entries.set(testFile, entry);
    return entry;
  }
}
