import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { FileKeeper } from '../../execute/file-keeper.ts';
import { Pool } from '../../execute/pool.ts';
import { Processes } from '../../execute/processes.ts';
import { Profiler } from '../../execute/profiler.ts';
import type { InstrumentedFile, Numbering } from '../../mutate/instrument.ts';
import { warmOf } from '../../config/plugins.ts';
import type { RunnerPlugin } from '../../model/plugin.ts';
import type { TestFile } from '../../model/runner.ts';
import { openSession, type SessionRequest } from '../../config/session.ts';

export interface Project {
  root: string;
  plugin: RunnerPlugin;
  request: SessionRequest;
  sources: InstrumentedFile[];
  numbering: Numbering;
  concurrency: number;
  signal: AbortSignal;
  /** What to tell the user of their files. */
  notices: string[];
}

/** A runner that is opened anew has its own objects for the same files. */
export type Locate = (file: TestFile) => TestFile;

/**
 * Runs work on guarded workers that see other text in some of the project's test files. Such a file
 * only lends its place: what stands in for it gets its folder, config, transforms and environment,
 * and nothing is written to disk.
 */
export async function withWorkers<T>(
  { root, plugin, request, sources, numbering, concurrency, signal, notices }: Project,
  standIns: Map<string, string>,
  work: (pool: Pool, locate: Locate) => Promise<T>,
): Promise<T> {
  // A filter on names would skip the tests that stand in.
  const runnerArgs =
    plugin.commandLine?.withoutNameFilter(request.runnerArgs) ?? request.runnerArgs;
  const { runner } = await openSession({ ...request, runnerArgs });
  const warm = warmOf(runner);
  const scratchDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'flipmut-'));
  const files = new FileKeeper({ root, exempt: [scratchDirectory, ...warm.cacheDirectories] });
  let stop: (() => void) | undefined;
  try {
    const texts = new Map<string, { source: string; code: string }>();
    for (const source of sources) texts.set(path.join(root, source.file), source);
    const sourceFiles = [...texts.keys()];
    files.spared = [...sourceFiles, ...runner.supportFiles];
    for (const [file, code] of standIns)
      texts.set(file, { source: fs.readFileSync(file, 'utf8'), code });
    const processes = new Processes(warm, {
      runnerData: await warm.prepare(texts),
      root,
      sourceFiles,
      scratchDirectory,
      probeCount: numbering.probes,
      mutantCount: numbering.mutants,
    });
    const pool = new Pool(concurrency, {
      warm,
      profiler: new Profiler(),
      startWorker: (file, slot) => processes.start(file, slot),
      files,
    });
    stop = () => {
      pool.close();
      processes.close();
    };
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    return await work(
      pool,
      (wanted) =>
        runner.testFiles.find(
          (file) => file.path === wanted.path && file.project === wanted.project,
        ) ?? wanted,
    );
  } finally {
    if (stop) signal.removeEventListener('abort', stop);
    stop?.();
    notices.push(...files.close());
    fs.rmSync(scratchDirectory, { recursive: true, force: true, maxRetries: 2 });
    await runner.close();
  }
}
