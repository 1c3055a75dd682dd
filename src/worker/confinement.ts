// Keeps an experiment inside its process. A changed input may name another host or command, and
// code that takes itself to be in production may send real mail. The file guard sees neither.
// A test of an HTTP service may still start its server on a free port, and talk to that.
import dgram from 'node:dgram';
import dns from 'node:dns';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import { onEntryPoints } from './entry-points.ts';
import { intercept } from './patch.ts';

const NETWORK = 'uses the network';

export const confinement: {
  /** `exits` refuses connections, processes and signals. `all` also refuses the file system. */
  level: 'off' | 'exits' | 'all';
  /** What the code first tried in vain, such as "uses the network". The caller clears it. */
  refused: string | undefined;
} = { level: 'off', refused: undefined };

const patches = new WeakSet<object>();

function refuse(what: string): void {
  if (confinement.level === 'off') return;
  confinement.refused ??= what;
  throw new Error(`flipmut stops an experiment that ${what}`);
}

function refuseCalls(
  holder: object,
  names: RegExp,
  what: string,
  isAllowed?: (args: unknown[]) => boolean,
): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
    if (typeof value !== 'function' || !names.test(name) || patches.has(value)) continue;
    intercept(holder, name, (call, args) => {
      if (!isAllowed?.(args)) refuse(what);
      return call(...args);
    });
    patches.add(Reflect.get(holder, name));
  }
}

const needsNoServer = ([host]: unknown[]): boolean =>
  host === 'localhost' || net.isIP(String(host)) > 0;

onEntryPoints({
  program: () => refuse('starts a process'),
  thread: () => refuse('starts a thread'),
  listen(_, address) {
    if ('path' in address || address.port > 0) refuse(NETWORK);
  },
  connect(socket) {
    refuse(NETWORK);
    // A pool that connects in a test's set-up keeps the connection for the experiment.
    // `connect` itself puts the socket's `write` back, so the patch comes afterwards.
    socket.prependOnceListener('connect', () =>
      intercept(socket, 'write', (write, args) => (refuse(NETWORK), write(...args))),
    );
  },
});

/**
 * Makes `confinement.level` take effect. Call it before the project's code loads, which may keep
 * hold of what it imports, and again for each run, since a reload puts built-ins back.
 */
export function prepareConfinement(realm: { process: object } = globalThis): void {
  refuseCalls(dgram.Socket.prototype, /^(?:bind|connect|send)$/, NETWORK);
  for (const holder of [dns, dns.promises]) {
    refuseCalls(holder, /^lookup$/, NETWORK, needsNoServer);
    for (const each of [holder, holder.Resolver.prototype])
      refuseCalls(each, /^(?:lookupService|resolve|reverse)/, NETWORK);
  }
  for (const holder of [process, realm.process])
    refuseCalls(holder, /^(?:kill|abort|chdir)$/, 'controls a process');
  for (const holder of [fs, fs.promises])
    refuseCalls(holder, /^[a-z]/, 'uses the file system', () => confinement.level !== 'all');
  syncBuiltinESMExports();
}
