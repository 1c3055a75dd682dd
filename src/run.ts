// The stages of a run, in order.
import os from 'node:os';
import path from 'node:path';
import { Engine } from './engine/engine.ts';
import { Profiler } from './engine/profiler.ts';
import { ResultBuilder } from './engine/result-builder.ts';
import { Interrupted } from './engine/worker.ts';
import { withFindings } from './findings/index.ts';
import { FlipmutError } from './model/errors.ts';
import type { RunResult } from './model/result.ts';
import type { TestFile } from './model/runner.ts';
import { createReporter } from './reporters/index.ts';
import type { Reporter } from './reporters/reporter.ts';
import { instrumentScope } from './scope/mutants.ts';
import { RelatedTests } from './scope/related.ts';
import { newSeed, sampleOf } from './scope/sample.ts';
import { openSession, type Session, type SessionRequest } from './session.ts';

const MAX_DEFAULT_CONCURRENCY = 8;

export async function runMutation(
  request: SessionRequest,
  signal?: AbortSignal,
): Promise<RunResult> {
  const profiler = new Profiler();
  const session = await profiler.phase('load the runner', () => openSession(request));
  const reporter = createReporter(session.settings, session.runner.root);
  try {
    const result = await mutate(session, reporter, profiler, signal);
    await reporter.onEnd(result);
    return result;
  } finally {
    reporter.close();
    await session.runner.close();
  }
}

async function mutate(
  session: Session,
  reporter: Required<Reporter>,
  profiler: Profiler,
  signal?: AbortSignal,
): Promise<RunResult> {
  const { runner, settings, invocation } = session;
  const { root, testFiles } = runner;
  if (testFiles.length === 0) {
    const filters = invocation.filters.map((filter) => `"${filter}"`).join(' or ');
    throw new FlipmutError(
      filters
        ? `No test file matches ${filters}. To name the files to mutate, use --mutate.`
        : `No test files were found in ${root}. Write a test, or point --config at the ${runner.name} config that finds them.`,
    );
  }

  const { sources, numbering } = await profiler.phase('instrument', () =>
    instrumentScope(runner, settings),
  );
  const runnable = sources.flatMap(({ mutants }) => mutants).filter(({ ignored }) => !ignored);
  const seed = settings.sample ? (settings.seed ?? newSeed()) : undefined;
  const chosen = seed === undefined ? runnable : sampleOf(runnable, settings.sample!, seed);
  const builder = new ResultBuilder(root, sources);
  reporter.onStart({
    runner: runner.name,
    sources,
    mutantCount: chosen.length,
    testFileCount: testFiles.length,
    seed,
  });

  const concurrency =
    settings.concurrency ??
    (runner.serial ? 1 : Math.min(os.availableParallelism(), MAX_DEFAULT_CONCURRENCY));
  const engine = await Engine.start(runner, sources, numbering, concurrency, profiler);
  const stop = (): void => engine.close();
  signal?.addEventListener('abort', stop);
  try {
    if (signal?.aborted) stop();
    const onFileDone = (): void => reporter.onTestFileChecked();
    const related = new RelatedTests(
      runner,
      new Set(sources.map(({ file }) => path.join(root, file))),
    );
    const isRelated = async (file: TestFile): Promise<boolean> =>
      settings.allTests || related.mayLoadScope(file);
    const baseline = await profiler.phase('baseline', () =>
      engine.baseline({ ...settings, root, sources, isRelated, onFileDone }),
    );
    const reach = engine.reachOf(baseline, chosen);
    builder.setBaseline(baseline, reach);
    reporter.onBaseline({ tests: reach.tests, flakyTests: baseline.flakyTests });
    await profiler.phase('mutants', () =>
      engine.judge(chosen, reach, settings.timeout, (mutant, verdict) =>
        reporter.onVerdict(builder.add(mutant, verdict)),
      ),
    );
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
    stop();
  }
  const result = builder.build({
    invocation,
    threshold: settings.threshold,
    seed,
    interrupted: signal?.aborted === true,
    profile: profiler.profile,
  });
  return withFindings(result, settings);
}
