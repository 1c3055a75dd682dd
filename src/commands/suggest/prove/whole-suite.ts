// Runs the project's suite with the runner's own command, uninstrumented, with the drafts in it.
import path from 'node:path';
import { applyEdits } from '../../../analysis/text.ts';
import type { PlainSuite } from '../../../execute/plain-suite.ts';
import { Interrupted } from '../../../execute/worker.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { nextName } from '../write/destination.ts';
import type { Draft } from '../write/drafts.ts';
import { editsOf } from '../write/test-file.ts';

const LIMIT_MILLISECONDS = 30 * 60_000;
const OUTPUT_SHOWN = 1500;

type Extent = 'suite' | 'edited files';

/** The drafts with which the suite fails, each with the reason. Undefined if it fails without any. */
export async function offendersAmong(
  all: Draft[],
  suite: PlainSuite,
  { root, signal }: Workspace,
): Promise<Map<Draft, string> | undefined> {
  const failureOf = async (drafts: Draft[], extent: Extent): Promise<string | undefined> => {
    const texts = new Map<string, string>();
    for (const [{ name, module }, own] of groupedBy(drafts, (it) => it.suite))
      texts.set(
        texts.has(name) ? nextName(name) : name,
        applyEdits(module.source, editsOf(module.source, own)),
      );
    const { result, output } = await suite.runUnmutated({
      texts: Object.fromEntries([...texts].map(([name, text]) => [path.join(root, name), text])),
      only: extent === 'suite' ? undefined : { files: [...texts.keys()] },
      limitMilliseconds: LIMIT_MILLISECONDS,
    });
    if (signal.aborted) throw new Interrupted();
    return result === 'passed'
      ? undefined
      : `The suite fails with it:\n${output.slice(-OUTPUT_SHOWN)}`;
  };
  const offenders = new Map<Draft, string>();
  // Halves a failing set until the culprits stand alone. `sound` is what has passed so far.
  const sift = async (sound: Draft[], suspects: Draft[], extent: Extent): Promise<Draft[]> => {
    const [first, second] = suspects;
    const failure = first && (await failureOf([...sound, ...suspects], extent));
    if (!first || !failure) return [...sound, ...suspects];
    if (!second) {
      offenders.set(first, failure);
      return sound;
    }
    const half = suspects.length >> 1;
    return sift(await sift(sound, suspects.slice(0, half), extent), suspects.slice(half), extent);
  };
  if (!(await failureOf(all, 'suite'))) return offenders;
  if (await failureOf([], 'suite')) return undefined;
  // Most culprits fail in their own file, where halving costs far less.
  await sift([], await sift([], all, 'edited files'), 'suite');
  return offenders;
}
