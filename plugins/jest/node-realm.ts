// What lives in a worker's own realm, outside every Jest environment.
import dgram from 'node:dgram';
import { createRequire } from 'node:module';
import type { Server } from 'node:net';
import { isModuleNamespaceObject } from 'node:util/types';
import { isDependencyPath } from '../../src/model/paths.ts';
import { onEntryPoints } from '../../src/worker/entry-points.ts';
import { intercept } from '../../src/worker/patch.ts';

const { cache } = createRequire(import.meta.url);
const { getActiveResourcesInfo } = process;

/** The project's files that Node has loaded itself, such as a custom environment's. */
export const filesLoadedByNode = (): string[] =>
  Object.keys(cache).filter((file) => !isDependencyPath(file));

/** Has Node evaluate them anew. That is not possible for an addon. */
export function forgetFilesLoadedByNode(): void {
  for (const file of filesLoadedByNode()) if (!file.endsWith('.node')) delete cache[file];
}

/** Node never evaluates an ES module twice. */
export const canBeForgotten = (file: string): boolean =>
  file in cache && !isModuleNamespaceObject(cache[file]!.exports);

/** Timers are left out, since the worker cancels those. */
export const countHandles = (): number =>
  getActiveResourcesInfo().filter((type) => type !== 'Timeout' && type !== 'Immediate').length;

/** Returns a function that tells whether more is open than now: sockets, watchers or processes. */
export function watchHandles(): () => boolean {
  const atStart = countHandles();
  // Node lists only what keeps the process alive, but a server holds its port after `unref` too.
  let servers: Server[] = [];
  const bound = new Set<object>();
  onEntryPoints({ listen: (server) => servers.push(server) });
  const { prototype } = dgram.Socket;
  intercept<object>(prototype, 'bind', function (bind, args) {
    bound.add(this);
    return bind(...args);
  });
  intercept<object>(prototype, 'close', function (close, args) {
    bound.delete(this);
    return close(...args);
  });
  return () => {
    servers = servers.filter(({ listening }) => listening);
    return servers.length + bound.size > 0 || countHandles() > atStart;
  };
}
