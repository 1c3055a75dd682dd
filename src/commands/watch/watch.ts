import { createRequire } from 'node:module';
import path from 'node:path';
import { COMMITTED_LISTS } from '../../store/known/list-file.ts';
import { SourceParts } from '../../store/source-parts.ts';
import type { InstrumentedFile } from '../../mutate/instrument.ts';
import { FlipmutError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { PlacedMutant } from '../../model/mutant.ts';
import { relativeTo } from '../../model/paths.ts';
import type { RunResult } from '../../model/result.ts';
import { widened } from '../../report/standing.ts';
import { colors } from '../../report/terminal.ts';
import type { Focus } from '../../workspace/scope/focus.ts';
import type { Session } from '../../config/session.ts';
import { withReporter } from '../../report/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { runPass } from '../run.ts';
import { ChangeFilter } from './change-filter.ts';
import { FolderWatcher } from './folder-watcher.ts';

const stateOf = (source: InstrumentedFile, mutant: PlacedMutant): string =>
  `${mutant.id} ${SourceParts.of(source).surroundingsOf(mutant)} ${mutant.ignored}`;

/** Node would otherwise hand the runner its old CommonJS config. */
function forgetRequired(files: Iterable<string>): void {
  const { cache } = createRequire(import.meta.url);
  for (const file of files) delete cache[file];
}

class Watcher {
  readonly #workspace: Workspace;
  readonly #changes = new ChangeFilter();
  readonly #root: string;
  readonly #speaks: boolean;
  readonly #folders: FolderWatcher;
  /** Saved since the last pass that finished. */
  readonly #unjudged = new Set<string>();
  #mustReopen = false;
  /** The mutants as the last finished pass saw them. */
  #settled: Set<string> | undefined;
  /** The ids of the mutants in the last report. Undefined while that is the first, full one. */
  #reported: Set<string> | undefined;
  /** The findings of the whole project after the last finished pass. */
  #open: Finding[] | undefined;
  #pass = new AbortController();

  constructor(workspace: Workspace, session: Session) {
    this.#workspace = workspace;
    this.#root = session.runner.root;
    this.#speaks = session.settings.reporter.includes('text');
    this.#folders = new FolderWatcher(this.#root, (files) => this.#onSaved(files));
    this.#folders.follow(this.#changes.survey(session));
  }

  async follow(): Promise<RunResult> {
    const { signal } = this.#workspace;
    const stop = (): void => this.#pass.abort();
    signal.addEventListener('abort', stop);
    let last: RunResult | FlipmutError;
    try {
      do {
        const pass = (this.#pass = new AbortController());
        const ended = new Promise((resolve) => pass.signal.addEventListener('abort', resolve));
        if (signal.aborted) stop();
        last = await this.#runPass(pass.signal).catch((error: unknown) => {
          if (!(error instanceof FlipmutError)) throw error;
          if (this.#speaks && !pass.signal.aborted) console.error(`flipmut: ${error.message}`);
          return error;
        });
        if (this.#speaks && !pass.signal.aborted)
          console.log(colors.dim('\nWaiting for a save. Ctrl-C ends.\n'));
        await ended;
      } while (!signal.aborted);
    } finally {
      signal.removeEventListener('abort', stop);
      this.#folders.close();
    }
    if (last instanceof FlipmutError) throw last;
    return last;
  }

  #onSaved(saved: string[]): void {
    const { files, reopens } = this.#changes.changeIn(saved);
    if (files.length === 0) return;
    for (const file of files) this.#unjudged.add(file);
    this.#workspace.edit(files);
    this.#mustReopen ||= reopens;
    this.#pass.abort();
  }

  async #runPass(signal: AbortSignal): Promise<RunResult> {
    const workspace = this.#workspace;
    if (this.#mustReopen) {
      await workspace.close();
      forgetRequired(this.#unjudged);
      this.#folders.follow(this.#changes.survey(await workspace.open()));
      // The runner may have missed a save that came while it opened.
      this.#mustReopen = signal.aborted;
    }
    const { settings } = await workspace.open();
    const focus = this.#focus();
    const pass = await workspace.plan({ signal, focus, isOneOfMany: true });
    const result = await withReporter(settings, this.#root, async (reporter) => {
      const reached = await runPass(workspace, pass, reporter, this.#open).finally(() => {
        const usage = pass.cache.fileUsage();
        this.#changes.learn(usage);
        this.#folders.follow([...usage.used, ...usage.cached]);
      });
      // A save that cancels a pass starts the next one, which reports for both.
      if (!signal.aborted || workspace.signal.aborted) await reporter.onEnd(reached);
      return reached;
    });
    if (!signal.aborted) {
      this.#unjudged.clear();
      this.#open = widened(result).findings;
      this.#reported =
        focus && new Set(result.files.flatMap(({ mutants }) => mutants.map(({ id }) => id)));
      this.#settled = new Set(
        workspace.scope?.sources.flatMap((source) =>
          source.mutants.map((mutant) => stateOf(source, mutant)),
        ),
      );
    }
    return result;
  }

  #focus(): Focus | undefined {
    const settled = this.#settled;
    // Whoever marks a mutant is working through the last report, so the next one covers the same.
    const kept = COMMITTED_LISTS.some((name) => this.#unjudged.has(path.join(this.#root, name)))
      ? this.#reported
      : new Set<string>();
    return (
      settled &&
      kept && {
        files: new Set([...this.#unjudged].map((file) => relativeTo(this.#root, file))),
        concerns: () => true,
        changedIn: (source) => (mutant) =>
          kept.has(mutant.id) || !settled.has(stateOf(source, mutant)),
        takesOthersKills: false,
      }
    );
  }
}

/** Judges what each save concerns, until the signal. Resolves to the last result. */
export const watch = async (workspace: Workspace): Promise<RunResult> =>
  new Watcher(workspace, await workspace.open()).follow();
