// The two places in which experiments are made: the runner's workers, and a process with no runner.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { FlipmutError } from '../../../model/errors.ts';
import { withExperiments } from '../../../workspace/experiments.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Experiment, Trace } from '../probe/protocol.ts';

const TASK = new URL('../probe/task.js', import.meta.url).href;
const OUTSIDE = new URL('../probe/outside.js', import.meta.url);
const PERMISSION = process.allowedNodeEnvironmentFlags.has('--permission')
  ? '--permission'
  : '--experimental-permission';
/** The probe counts steps, so only what it cannot see, such as a runaway regex, takes this long. */
const LIMIT_MILLISECONDS = 20_000;

/** Runs a test file, given by its relative path. Undefined if the run broke down. */
export type Lab = (file: string, experiment: Experiment) => Promise<Trace | undefined>;

/** Where there are no warm workers, the lab runs nothing. */
export async function inRunner<Result>(
  workspace: Workspace,
  texts: Map<string, string>,
  work: (lab: Lab) => Promise<Result>,
): Promise<Result> {
  const { runner } = await workspace.open();
  const warm = runner.testFiles.filter(({ stepDown }) => runner.warm && !stepDown);
  if (warm.length === 0) return work(async () => undefined);
  let hasBegun = false;
  try {
    return await withExperiments(workspace, texts, (experiments) => {
      hasBegun = true;
      return work(async (name, input) => {
        const { only, reloads } = input;
        const file = warm.find((each) => each.path === path.join(runner.root, name));
        const outcome = await (file &&
          experiments.run({
            file,
            only: only === undefined ? undefined : [only],
            task: { url: TASK, input },
            mayReuseLoad: !reloads,
            limitMilliseconds: only === undefined || reloads ? undefined : LIMIT_MILLISECONDS,
          }));
        const isWhole = outcome?.kind === 'finished' && outcome.testsRun > 0;
        return isWhole ? (outcome.reply as Trace) : undefined;
      });
    });
  } catch (error) {
    if (hasBegun || !(error instanceof FlipmutError)) throw error;
    return work(async () => undefined);
  }
}

/** The process starts with the first experiment. Node lets it write only to a folder of its own. */
export async function outsideRunner<Result>(
  workspace: Workspace,
  texts: Map<string, string>,
  work: (lab: Lab) => Promise<Result>,
): Promise<Result> {
  const { runner, environment } = await workspace.open();
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-')));
  fs.writeFileSync(path.join(scratch, 'texts'), JSON.stringify([...texts]));
  let child: ChildProcess | undefined;
  const lab: Lab = async (name, experiment) => {
    child ??= fork(OUTSIDE, [scratch], {
      cwd: runner.root,
      env: { NODE_ENV: 'test', ...environment, TMPDIR: scratch, TEMP: scratch },
      execArgv: [PERMISSION, '--allow-fs-read=*', `--allow-fs-write=${scratch}${path.sep}*`],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    }).on('error', () => {});
    const ended = new AbortController();
    const late = setTimeout(() => ended.abort(), LIMIT_MILLISECONDS);
    child
      .once('exit', () => ended.abort())
      .send({ file: path.join(runner.root, name), experiment });
    const signal = AbortSignal.any([workspace.signal, ended.signal]);
    const [trace] = await once(child, 'message', { signal }).catch(() => []);
    clearTimeout(late);
    child.removeAllListeners('exit');
    if (!trace) child = void child.kill('SIGKILL');
    return trace as Trace | undefined;
  };
  try {
    return await work(lab);
  } finally {
    if (child?.kill('SIGKILL')) await once(child, 'exit');
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 2 });
  }
}
