// Runs the project's suite with the runner's own command, uninstrumented, with the drafts in it.
import fs from 'node:fs';
import path from 'node:path';
import { Interrupted } from '../../../execute/worker.ts';
import { relativeTo } from '../../../model/paths.ts';
import type { Invocation } from '../../../model/result.ts';
import type { PlainRun } from '../../../execute/plain-run.ts';
import type { PlainSuite } from '../../../execute/plain-suite.ts';
import { moved } from '../inputs/imports.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Draft } from '../write/drafts.ts';
import { applyEdits } from '../../../analysis/text.ts';
import { editsOf } from '../write/edits.ts';
import { withTests } from '../write/test-file.ts';
import { byFile, standInFor, takeTurn } from './trials.ts';

const LIMIT_MILLISECONDS = 30 * 60_000;
const OUTPUT_SHOWN = 1500;

type Extent = 'suite' | 'edited files';

export class WholeSuite {
  readonly warnings = new Set<string>();
  readonly #workspace: Workspace;
  readonly #invocation: Invocation;
  #passesAlone: boolean | undefined;

  constructor(workspace: Workspace, invocation: Invocation) {
    this.#workspace = workspace;
    this.#invocation = invocation;
  }

  /** The drafts with which the suite fails, each with the reason. */
  async offendersAmong(drafts: Draft[]): Promise<Map<Draft, string>> {
    const suite = await this.#workspace.plainSuite(this.#invocation);
    const offenders = new Map<Draft, string>();
    // Halves a failing set until the culprits stand alone. `sound` is what has passed so far.
    const sift = async (sound: Draft[], suspects: Draft[], extent: Extent): Promise<Draft[]> => {
      if (suspects.length === 0) return sound;
      const failed = await this.#failureOf(suite, [...sound, ...suspects], extent);
      if (!failed) return [...sound, ...suspects];
      if (!(await this.#isSoundAlone(suite))) return [];
      if (suspects.length === 1) {
        offenders.set(
          suspects[0]!,
          `The suite fails with it:\n${failed.output.slice(-OUTPUT_SHOWN)}`,
        );
        return sound;
      }
      const half = suspects.length >> 1;
      const passed = await sift(sound, suspects.slice(0, half), extent);
      return sift(passed, suspects.slice(half), extent);
    };
    const isDisturbed = drafts.length > 0 && (await this.#failureOf(suite, drafts, 'suite'));
    // Most culprits fail in their own file, where halving costs far less.
    if (isDisturbed && (await this.#isSoundAlone(suite)))
      await sift([], await sift([], drafts, 'edited files'), 'suite');
    return offenders;
  }

  async #isSoundAlone(suite: PlainSuite): Promise<boolean> {
    this.#passesAlone ??= (await this.#run(suite, {}, 'suite')).result === 'passed';
    if (!this.#passesAlone)
      this.warnings.add(
        'The whole suite fails without the proposals too, so it could not show whether they disturb it.',
      );
    return this.#passesAlone;
  }

  async #run(
    suite: PlainSuite,
    overlays: Record<string, string>,
    extent: Extent,
  ): Promise<PlainRun> {
    const files = Object.keys(overlays).map((file) => relativeTo(this.#workspace.root, file));
    const run = await suite.runUnmutated({
      texts: overlays,
      only: extent === 'suite' ? undefined : { files },
      limitMilliseconds: LIMIT_MILLISECONDS,
    });
    if (this.#workspace.signal.aborted) throw new Interrupted();
    return run;
  }

  /**
   * No file can be added to a suite without writing it. So drafts go in front of the tests of a file
   * beside them, or, where they do not fit in with those, take that file's place for one run.
   */
  async #failureOf(
    suite: PlainSuite,
    drafts: Draft[],
    extent: Extent,
  ): Promise<PlainRun | undefined> {
    const { root } = this.#workspace;
    const shared: Record<string, string> = {};
    const apart: Draft[][] = [];
    for (const own of byFile(drafts.filter(({ host }) => host))) {
      const { file, source } = own[0]!.host!;
      shared[file.path] = applyEdits(source, editsOf(source, own));
    }
    for (const own of byFile(drafts.filter(({ host }) => !host))) {
      const { group, file } = own[0]!;
      const home = path.dirname(path.join(root, file));
      const contents = own.map((draft) => ({
        ...draft,
        imports: draft.imports.map((it) => ({
          ...it,
          specifier: moved(it.specifier, home, group.folder),
        })),
      }));
      const host = group.files[0]!.path;
      const text = shared[host] ?? fs.readFileSync(host, 'utf8');
      // A hook or a fake clock of that file would apply to the drafts as well.
      const hasHooks = /^(?:(?:before|after)(?:Each|All)|vi\.|jest\.)/m.test(text);
      const joined = hasHooks ? undefined : await withTests(host, text, contents, 'first');
      if (joined) shared[host] = joined;
      else apart.push(own);
    }
    const runs = Object.keys(shared).length > 0 ? [shared] : [];
    while (apart.length > 0) {
      const overlays: Record<string, string> = {};
      for (const [file, own] of takeTurn(apart)) overlays[file.path] = await standInFor(own, root);
      runs.push(overlays);
    }
    for (const overlays of runs) {
      const run = await this.#run(suite, overlays, extent);
      if (run.result !== 'passed') return run;
    }
    return undefined;
  }
}
