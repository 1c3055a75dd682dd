// Recorded runs of test files that start programs or load native code, which can read sources unseen.
import type { Outcome, RunRequest } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { Site } from './site.ts';
import { brokenText, instrumentedText, writeForChildren } from './source-texts.ts';

type ForChildren = RunRequest['forChildren'];

export class Programs {
  readonly #site: Site;
  readonly #scratch: string;
  /** By the user's path. */
  readonly #sources: Map<string, InstrumentedFile>;
  readonly #texts = new Map<'instrumented' | 'original', ForChildren>();
  /** By each test file that has had programs, the text that they can take. */
  readonly #kinds = new Map<TestFile, 'instrumented' | 'original'>();

  constructor(site: Site, scratch: string, sources: Map<string, InstrumentedFile>) {
    this.#site = site;
    this.#scratch = scratch;
    this.#sources = sources;
  }

  /** What the children of a run in the copy are served in place of the sources. */
  textsFor({ file, record, mutant, breaksSources }: RunRequest): ForChildren {
    if (!(record || breaksSources) || mutant || !this.#site.copy) return undefined;
    const kind = this.#kinds.get(file) ?? 'instrumented';
    if (!this.#texts.has(kind)) {
      const moved = new Map([...this.#sources].map(([name, it]) => [this.#site.toCopy(name), it]));
      const textOf =
        kind === 'original' ? ({ source }: InstrumentedFile) => source : instrumentedText;
      this.#texts.set(kind, writeForChildren(moved, this.#scratch, textOf));
    }
    return this.#texts.get(kind);
  }

  /** For a run with `breaksSources`, which is alone. The copy is restored after it. */
  breakSources(): void {
    for (const file of this.#sources.keys()) this.#site.copy?.write(file, brokenText(file));
  }

  /** Makes an unmutated run. The first that has programs shows what they can take, and what they read. */
  async record(
    request: RunRequest,
    run: (request: RunRequest) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { file } = request;
    let outcome = await run(request);
    const hasPrograms = outcome.kind === 'finished' && (outcome.hadChildren || outcome.hasAddon);
    if (!hasPrograms || this.#kinds.has(file) || request.tier === 'plain') return outcome;
    const passes = (each: Outcome): boolean =>
      each.kind === 'finished' && each.failures.length === 0;
    this.#kinds.set(file, passes(outcome) ? 'instrumented' : 'original');
    if (!passes(outcome)) outcome = await run(request);
    if (outcome.kind !== 'finished' || !outcome.recording || !passes(outcome)) return outcome;
    // Node's readers are served sound text, so only a reader that flipmut cannot see can fail.
    if (!passes(await run({ ...request, record: undefined, breaksSources: true })))
      outcome.recording.needsPlainBecause = 'a program that it starts reads the sources for itself';
    return outcome;
  }
}
