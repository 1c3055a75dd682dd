import path from 'node:path';

interface WorkerState {
  ctx?: { pool?: string; files?: (string | { filepath: string })[] };
  config?: { isolate?: boolean; poolOptions?: Record<string, { isolate?: boolean } | undefined> };
}

/** Vitest makes a new state for each batch of files that it gives to a worker. */
let last: { state: WorkerState | undefined; file: string | undefined } | undefined;

function onlyFileOf({
  ctx: { pool = '', files = [] } = {},
  config,
}: WorkerState): string | undefined {
  const [file, another] = files;
  // A vm pool keeps its workers, but gives each batch a realm of its own.
  const isIsolated =
    pool.startsWith('vm') || (config?.poolOptions?.[pool]?.isolate ?? config?.isolate);
  if (!file || another || isIsolated === false) return undefined;
  return path.normalize(typeof file === 'string' ? file : file.filepath);
}

export function testFileOf(realm: object): string | undefined {
  const state = (realm as { __vitest_worker__?: WorkerState }).__vitest_worker__;
  if (!last || last.state !== state) last = { state, file: state && onlyFileOf(state) };
  return last.file;
}
