// `--typecheck`: the mutants that the project's TypeScript rejects are not run.
import path from 'node:path';
import * as v from 'valibot';
import { isComponent } from '../analysis/components.ts';
import { isFile } from '../analysis/files.ts';
import type { Session } from '../config/session.ts';
import { someOf } from '../execute/ladder.ts';
import { FlipmutError } from '../model/errors.ts';
import { groupedBy } from '../model/grouped-by.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { Verdict } from '../model/verdict.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { setupOf } from '../store/setup.ts';
import { sideFile } from '../config/side-file.ts';
import { askTypeScript, hasTypeScript } from '../typecheck/ask.ts';
import { keyOfEdit, type KnownAnswers } from '../typecheck/mutants.ts';
import { nearestConfig } from '../typecheck/projects.ts';

/** Under a budget, the tests wait for the check for at most this share of it. */
const BUDGET_SHARE = 0.5;

/** The answers hold for as long as a program's files stay the same. */
const ANSWERS = sideFile<KnownAnswers>(
  'typecheck.json',
  v.record(v.string(), v.object({ digest: v.string(), answers: v.record(v.string(), v.string()) })),
);

/** Fails before any test has run. */
function requireTypeScript({ runner: { root }, settings }: Session, files: Set<string>): void {
  const { tsconfig } = settings;
  if (!hasTypeScript(root))
    throw new FlipmutError(
      `--typecheck uses the project's own TypeScript, and none is installed in ${root}.`,
    );
  if (tsconfig !== undefined && !isFile(path.resolve(root, tsconfig)))
    throw new FlipmutError(`--tsconfig names ${tsconfig}, which is not a file in ${root}.`);
  const hasConfig = [...files].some((file) => nearestConfig(path.join(root, file)));
  if (tsconfig === undefined && files.size > 0 && !hasConfig)
    throw new FlipmutError(
      '--typecheck found no tsconfig.json for the files to mutate. Name one with --tsconfig.',
    );
}

/**
 * The type check of a pass, in two stages that go on beside the tests. The mutated files themselves are
 * checked during the baseline. The few mutants that only another file could reject take longest, so
 * they are run meanwhile, and their verdicts are held back.
 */
export class TypeCheck {
  readonly warnings = new Set<string>();
  readonly #session: Session;
  readonly #startedAt: number;
  readonly #ended = new AbortController();
  readonly #signal: AbortSignal;
  #known: KnownAnswers;
  /** By an edit's key, its error or an empty text. */
  readonly #errors = new Map<string, string>();
  readonly #unchecked = new Set<string>();
  readonly #held = new Map<PlacedMutant, Verdict | undefined>();
  #stage: Promise<void> | undefined;

  constructor(session: Session, files: Set<string>, startedAt: number, signal?: AbortSignal) {
    requireTypeScript(session, files);
    this.#session = session;
    this.#startedAt = startedAt;
    this.#signal = AbortSignal.any([this.#ended.signal, ...(signal ? [signal] : [])]);
    this.#known = (!session.settings.force && ANSWERS.read(session.runner.root)) || {};
  }

  /** Starts the first stage, unless it has been started. */
  begin(sources: InstrumentedFile[], mutants: PlacedMutant[]): void {
    if (mutants.length > 0 && !this.#stage) this.#start(sources, mutants, true);
  }

  /** Waits for the first stage and starts the second. Returns the verdicts of the mutants that need no run. */
  async rejectedOf(
    sources: InstrumentedFile[],
    mutants: PlacedMutant[],
  ): Promise<Map<PlacedMutant, Verdict>> {
    this.begin(sources, mutants);
    await this.#stage;
    const rejected = new Map<PlacedMutant, Verdict>();
    for (const mutant of mutants) {
      const statusReason = this.#errorOf(mutant);
      if (statusReason === undefined) this.#held.set(mutant, undefined);
      else if (statusReason) rejected.set(mutant, { status: 'CompileError', statusReason });
    }
    if (this.#held.size > 0) this.#start(sources, [...this.#held.keys()], false);
    return rejected;
  }

  /** Keeps a run's verdict until the second stage has ended, if that stage has the mutant. */
  holdsBack(mutant: PlacedMutant, verdict: Verdict): boolean {
    return this.#held.has(mutant) && Boolean(this.#held.set(mutant, verdict));
  }

  /** The final verdicts of the second stage. A mutant that was not checked or run in time has none. */
  async release(): Promise<Map<PlacedMutant, Verdict | undefined>> {
    await this.#stage;
    for (const mutant of this.#held.keys()) {
      const statusReason = this.#errorOf(mutant);
      if (statusReason === undefined) this.#held.set(mutant, undefined);
      else if (statusReason) this.#held.set(mutant, { status: 'CompileError', statusReason });
    }
    return this.#held;
  }

  end(): void {
    this.#ended.abort();
  }

  #errorOf({ file, edit }: PlacedMutant): string | undefined {
    return this.#unchecked.has(file) || isComponent(file)
      ? ''
      : this.#errors.get(keyOfEdit(file, edit));
  }

  #start(sources: InstrumentedFile[], mutants: PlacedMutant[], ownFilesOnly: boolean): void {
    this.#stage = this.#check(sources, mutants, ownFilesOnly);
    // The check's error is thrown where it is waited for.
    this.#stage.catch(() => {});
  }

  async #check(sources: InstrumentedFile[], mutants: PlacedMutant[], ownFilesOnly: boolean) {
    const { root } = this.#session.runner;
    const { tsconfig, budget } = this.#session.settings;
    const byFile = groupedBy(mutants, ({ file }) => file);
    const components = [...byFile.keys()].filter(isComponent);
    if (components.length > 0)
      this.warnings.add(
        `No type check for ${someOf(components)}: TypeScript does not read components.`,
      );
    const files = sources.flatMap(({ file, source }) => {
      const edits = byFile.get(file)?.map(({ edit }) => edit);
      return edits && !isComponent(file) ? { file, source, edits } : [];
    });
    if (files.length === 0) return;
    const question = {
      root,
      config: tsconfig && path.resolve(root, tsconfig),
      files,
      known: this.#known,
      setupDigest: setupOf(this.#session).digest,
      deadline: budget && this.#startedAt + 1000 * budget * (ownFilesOnly ? BUDGET_SHARE : 1),
      ownFilesOnly,
    };
    const answer = await askTypeScript(root, question, this.#signal);
    if (!answer) return;
    const { byConfig, unchecked, warnings } = answer;
    this.#known = { ...this.#known, ...byConfig };
    ANSWERS.write(root, this.#known);
    for (const { answers } of Object.values(byConfig))
      for (const [key, error] of Object.entries(answers)) this.#errors.set(key, error);
    for (const file of unchecked) this.#unchecked.add(file);
    for (const warning of warnings) this.warnings.add(warning);
    if (unchecked.length > 0)
      this.warnings.add(`No type check for ${someOf(unchecked)}, which no tsconfig.json takes in.`);
  }
}
