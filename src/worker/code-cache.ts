// V8's code for the packages that a process loads is kept on disk, so that the next one starts sooner.
import fs from 'node:fs';
import Module from 'node:module';
import path from 'node:path';

/** Node has both functions from 22.10 on. */
const { enableCompileCache, flushCompileCache } = Module as {
  enableCompileCache?: (folder: string) => unknown;
  flushCompileCache?: () => void;
};

/** Beside the installed packages, and apart from any cache that ordinary runs read. */
export function useCodeCache(): void {
  const own = import.meta.dirname;
  const at = own.indexOf(`${path.sep}node_modules${path.sep}`);
  const modules =
    at < 0 ? path.join(own, '../../../node_modules') : `${own.slice(0, at)}/node_modules`;
  if (fs.existsSync(modules)) enableCompileCache?.(path.join(modules, '.cache/flipmut/v8'));
}

/** Node writes the cache as it exits, which a worker that is killed never does. */
export const saveCodeCache = (): void => flushCompileCache?.();
