// Answers the protocol's requests from one workspace, whose workers stay warm between them.
import fs from 'node:fs';
import path from 'node:path';
import type { DiscoveredMutant, MutantResult } from 'mutation-server-protocol';
import { FlipmutError } from '../../model/errors.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import type { Mutant, Position } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';
import type { JudgedMutant, Test } from '../../model/result.ts';
import { inert, warn } from '../../report/terminal.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { ChangeFilter, type Change } from '../watch/change-filter.ts';
import type { MutantsByFile, Params } from './protocol.ts';
import { Targets } from './targets.ts';

/** Every test of a large suite, for each of its mutants, would be too much for an editor. */
const MAX_COVERING_TESTS = 50;
const LOOK_EVERY_MILLISECONDS = 500;
/** A request must end, however often the user saves. */
const MAX_RESTARTS = 5;

const discovered = ({ id, location, operator, replacement }: Mutant): DiscoveredMutant => ({
  id,
  location,
  mutatorName: operator,
  replacement,
});

export class ServedProject {
  readonly #workspace: Workspace;
  readonly #cwd: string;
  readonly #configFile: string | undefined;
  readonly #changes = new ChangeFilter();
  readonly #warned = new Set<string>();
  #isOpen = false;
  #isStale = false;

  /** `configFile` is set if the client has named one. */
  constructor(workspace: Workspace, configFile?: string) {
    this.#workspace = workspace;
    this.#cwd = fs.realpathSync.native(workspace.request.cwd);
    this.#configFile = configFile;
  }

  /** Takes in what has been saved. Returns false if only a newly opened runner can see it. */
  async catchUp(): Promise<boolean> {
    const session = await this.#workspace.open();
    if (!this.#isOpen) {
      this.#changes.survey(session);
      if (this.#configFile) this.#changes.followAsSetup([this.#configFile]);
      return (this.#isOpen = true);
    }
    // A watcher could report a save only after the request that the editor sends for it.
    this.#take(this.#changes.poll(session));
    return !this.#isStale;
  }

  async discover(params: Params): Promise<MutantsByFile> {
    const targets = new Targets(params, this.#workspace.root, this.#cwd);
    // A file that is being typed must not hide the mutants of the others.
    this.#workspace.onUnparsable = (_file, { message }) => this.#warn(message.split('\n', 1));
    const { sources } = await this.#workspace.list();
    const named = sources.filter(({ file }) => targets.concerns(file));
    this.#warn([...this.#workspace.takeNotices(), ...named.flatMap(({ warnings }) => warnings)]);
    const mutants = named.flatMap((source) =>
      source.mutants.filter((each) => targets.has(this.#asInEditor(each))),
    );
    const { files } = this.#byFile(mutants, (mutant) => ({
      ...discovered(mutant),
      description: mutant.ignored && `Ignored: ${mutant.ignored}`,
    }));
    // An editor drops the mutants that it shows for a file only if the answer names the file.
    for (const { file } of named)
      if (targets.namesWhole(file)) files[this.#nameOf(file)] ??= { mutants: [] };
    return { files };
  }

  /** Undefined if a save meanwhile needs a newly opened runner. */
  async test(
    params: Params,
    onProgress: (part: MutantsByFile<MutantResult>) => void,
    restartsSoFar: number,
  ): Promise<MutantsByFile | undefined> {
    const targets = new Targets(params, this.#workspace.root, this.#cwd);
    this.#workspace.onUnparsable = (file, error) => {
      if (targets.concerns(file)) throw error;
    };
    // A save may move a mutant out of the range that named it.
    const chosen = new Set<string>();
    const isChosen = (mutant: Mutant): boolean => {
      if (targets.has(this.#asInEditor(mutant))) chosen.add(mutant.id);
      return chosen.has(mutant.id);
    };
    for (let restarts = restartsSoFar; ; restarts++) {
      const saved = new AbortController();
      const stopLooking =
        restarts < MAX_RESTARTS ? await this.#onSave(() => saved.abort()) : undefined;
      const signal = AbortSignal.any([this.#workspace.signal, saved.signal]);
      const result = await this.#runPass(isChosen, signal, onProgress)
        .catch((error: unknown) => {
          if (!saved.signal.aborted || !(error instanceof FlipmutError)) throw error;
          return undefined;
        })
        .finally(stopLooking);
      if (!saved.signal.aborted) return result;
      if (!(await this.catchUp())) return undefined;
    }
  }

  /** Follows the sources and tests, and returns the way to stop. */
  async #onSave(notify: () => void): Promise<() => void> {
    const { root, scope } = this.#workspace;
    const { runner } = await this.#workspace.open();
    const followed = [
      ...[...(scope ?? (await this.#workspace.list())).files].map((file) => path.join(root, file)),
      ...runner.supportFiles,
    ];
    this.#changes.follow(followed);
    const timer = setInterval(() => {
      if (this.#take(this.#changes.changeAmong(followed))) notify();
    }, LOOK_EVERY_MILLISECONDS);
    return () => clearInterval(timer);
  }

  /** Passes saved files on to the workspace, and returns whether there were any. */
  #take({ files, reopens }: Change): boolean {
    this.#workspace.edit(files);
    this.#isStale ||= reopens;
    return files.length > 0;
  }

  async #runPass(
    targets: (mutant: Mutant) => boolean,
    signal: AbortSignal,
    onProgress: (part: MutantsByFile<MutantResult>) => void,
  ): Promise<MutantsByFile> {
    const pass = await this.#workspace.plan({ targets, signal, isOneOfMany: true });
    try {
      const tests = (await pass.baseline())?.tests ?? [];
      for await (const mutant of pass.judge()) onProgress(this.#resultsOf([mutant], tests));
      const result = await pass.finish();
      this.#warn(result.warnings);
      return this.#resultsOf(
        result.files.flatMap(({ mutants }) => mutants),
        result.tests,
      );
    } finally {
      this.#warn(this.#workspace.takeNotices());
      this.#changes.learn(pass.cache.fileUsage());
    }
  }

  /** The protocol has no way to look a test up by its id, and editors print it, so it is the name. */
  #resultsOf(mutants: JudgedMutant[], tests: Test[]): MutantsByFile<MutantResult> {
    const byId = new Map(tests.map((test) => [test.id, test]));
    const titleOf = (id: string): string => {
      const { file, name } = byId.get(id) ?? { file: id, name: id };
      return inert(file === name ? name : `${this.#nameOf(file)} > ${name}`);
    };
    return this.#byFile(mutants, (mutant) => {
      const { status, statusReason, coveredBy, killedBy } = mutant;
      const more = coveredBy.length - MAX_COVERING_TESTS;
      return {
        ...discovered(mutant),
        status,
        statusReason,
        static: mutant.static,
        coveredBy: [
          ...coveredBy.slice(0, MAX_COVERING_TESTS).map(titleOf),
          ...(more > 0 ? [`… and ${more} more`] : []),
        ],
        killedBy: killedBy?.map(titleOf),
      };
    });
  }

  #byFile<From extends Mutant, To>(
    mutants: From[],
    convert: (mutant: From) => To,
  ): MutantsByFile<To> {
    const shown = mutants.map((mutant) => this.#asInEditor(mutant));
    const groups = [...groupedBy(shown, ({ file }) => file)];
    return {
      files: Object.fromEntries(
        groups.map(([file, own]) => [this.#nameOf(file), { mutants: own.map(convert) }]),
      ),
    };
  }

  /** An editor does not count a byte order mark as a column. */
  #asInEditor<Each extends Mutant>(mutant: Each): Each {
    const { start, end } = mutant.location;
    const own =
      start.line === 1 && this.#workspace.scope?.sources.find(({ file }) => file === mutant.file);
    if (!own || !own.source.startsWith('\uFEFF')) return mutant;
    const shifted = (at: Position) => (at.line === 1 ? { ...at, column: at.column - 1 } : at);
    return { ...mutant, location: { start: shifted(start), end: shifted(end) } };
  }

  #nameOf(file: string): string {
    return relativeTo(this.#cwd, path.join(this.#workspace.root, file));
  }

  #warn(warnings: string[]): void {
    for (const warning of warnings) {
      if (!this.#warned.has(warning)) warn(warning);
      this.#warned.add(warning);
    }
  }
}
