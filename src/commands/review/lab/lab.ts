// The two places in which experiments are made: the runner's workers, and a process with no runner.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { FlipmutError } from '../../../model/errors.ts';
import type { GuardOrder } from '../../../model/journal.ts';
import { withOrder, writeOrder } from '../../../worker/plain-order.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { OutsideRequest } from '../probe/outside.ts';
import type { Experiment, Trace } from '../probe/protocol.ts';

const TASK = new URL('../probe/task.js', import.meta.url).href;
const OUTSIDE = new URL('../probe/outside.js', import.meta.url);
/** The probe counts steps, so only what it cannot see, such as a runaway regex, takes this long. */
const LIMIT_MILLISECONDS = { oneTest: 20_000, file: 120_000 };

/** Runs a test file, given by its relative path. Undefined if the run broke down. */
export type Lab = (file: string, experiment: Experiment) => Promise<Trace | undefined>;

const limitOf = ({ only, reloads }: Experiment): number =>
  LIMIT_MILLISECONDS[only === undefined || reloads ? 'file' : 'oneTest'];

const byAbsolutePath = (root: string, texts: Map<string, string>): Map<string, string> =>
  new Map([...texts].map(([file, text]) => [path.join(root, file), text]));

/** Where there are no warm workers, the lab runs nothing. */
export async function inRunner<Result>(
  workspace: Workspace,
  texts: Map<string, string>,
  work: (lab: Lab) => Promise<Result>,
): Promise<Result> {
  const { runner } = await workspace.open();
  const warm = runner.testFiles.filter(({ needsPlain }) => runner.warm && !needsPlain);
  if (warm.length === 0) return work(async () => undefined);
  const unusable = new Set<string>();
  let hasBegun = false;
  try {
    return await workspace.withOverlays(byAbsolutePath(runner.root, texts), (pool) => {
      hasBegun = true;
      return work(async (name, experiment) => {
        const file = warm.find((each) => each.path === path.join(runner.root, name));
        if (!file) return undefined;
        const outcome = await pool.use([file], async (slot) => {
          if (unusable.has(file.environment)) return undefined;
          const request = {
            file,
            tier: slot.loaded === file && !experiment.reloads ? 'flip' : 'reload',
            only: experiment.only === undefined ? undefined : [experiment.only],
            task: { url: TASK, input: experiment },
            runsOn: true,
            skipStacks: true,
            skipWaits: true,
            afterMutants: true,
          } as const;
          return slot.run(request, limitOf(experiment)).catch((error: unknown) => {
            if (workspace.signal.aborted) throw error;
            // A worker that cannot start would fail for each file in turn.
            unusable.add(file.environment);
            slot.retire();
          });
        });
        const isWhole = outcome?.kind === 'finished' && outcome.testsRun > 0;
        return isWhole ? (outcome.reply as Trace) : undefined;
      });
    });
  } catch (error) {
    if (hasBegun || !(error instanceof FlipmutError)) throw error;
    return work(async () => undefined);
  }
}

/** The process starts with the first experiment, and its files are put back after the last. */
export async function outsideRunner<Result>(
  workspace: Workspace,
  texts: Map<string, string>,
  files: Pick<OutsideRequest, 'sources' | 'testMaterial'>,
  work: (lab: Lab) => Promise<Result>,
): Promise<Result> {
  const { runner, environment } = await workspace.open();
  const { root } = runner;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-'));
  const served = Object.fromEntries(byAbsolutePath(root, texts));
  const originals: OutsideRequest['originals'] = {};
  for (const [index, file] of files.testMaterial.filter((name) => name in served).entries())
    fs.copyFileSync(file, (originals[file] = path.join(scratch, `original-${index}`)));
  let child: ChildProcess | undefined;
  const start = (guard: GuardOrder): ChildProcess => {
    const orderFile = path.join(scratch, 'order');
    writeOrder(orderFile, {
      guard: { ...guard, exempt: [...guard.exempt, scratch] },
      owner: process.pid,
      watched: Object.keys(served),
      texts: served,
    });
    return fork(OUTSIDE, [runner.plugin.name, scratch], {
      cwd: root,
      env: withOrder(environment, orderFile),
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    }).on('error', () => {});
  };
  const stop = async (): Promise<void> => {
    if (child?.kill('SIGKILL')) await once(child, 'exit');
    child = undefined;
  };
  const labUnder =
    (guard: GuardOrder): Lab =>
    async (name, experiment) => {
      child ??= start(guard);
      const done = new AbortController();
      const late = setTimeout(() => done.abort(), LIMIT_MILLISECONDS.oneTest);
      const signal = AbortSignal.any([workspace.signal, done.signal]);
      child.once('exit', () => done.abort());
      child.send({
        ...files,
        originals,
        file: path.join(root, name),
        experiment,
      } satisfies OutsideRequest);
      try {
        return ((await once(child, 'message', { signal })) as [{ trace?: Trace }])[0].trace;
      } catch {
        return void (await stop());
      } finally {
        clearTimeout(late);
        child?.removeAllListeners('exit');
      }
    };
  try {
    const [result] = await workspace.files.guard({
      owner: 'outside the runner',
      isBaseline: false,
      needsToBeAlone: true,
      run: (guard) => work(labUnder(guard)).finally(stop),
      isUnwatched: () => false,
    });
    return result;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 2 });
  }
}
