// Keeps an experiment inside its process. A changed input may name another host or command, and
// code that takes itself to be in production may send real mail. The file guard sees neither.
import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import dns from 'node:dns';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import threads from 'node:worker_threads';
import { intercept } from './patch.ts';

const NETWORK = 'uses the network';
const LOOPBACK = new Set([undefined, 'localhost', '127.0.0.1', '::1', '0.0.0.0', '::']);

export const confinement: {
  /** `exits` refuses connections, processes and signals. `all` also refuses the file system. */
  level: 'off' | 'exits' | 'all';
  /** What the code first tried in vain, such as "uses the network". The caller clears it. */
  refused: string | undefined;
} = { level: 'off', refused: undefined };

const patches = new WeakSet<object>();
const ownServers = new Set<net.Server>();
/** A pool may have connected these before the experiment began. */
const outgoing = new WeakSet<net.Socket>();

function refusal(what: string): Error {
  confinement.refused ??= what;
  return new Error(`flipmut stops an experiment that ${what}`);
}

function patch<This>(
  holder: object,
  name: string,
  around: Parameters<typeof intercept<This>>[2],
): void {
  if (patches.has(Reflect.get(holder, name))) return;
  intercept(holder, name, around);
  patches.add(Reflect.get(holder, name));
}

function refuse<This>(
  holder: object,
  names: string[],
  what: string,
  isAllowed: (this: This, args: unknown[]) => boolean = () => false,
): void {
  for (const name of names)
    patch<This>(holder, name, function (call, args) {
      if (confinement.level !== 'off' && !isAllowed.call(this, args)) throw refusal(what);
      return call(...args);
    });
}

const functionsOf = (holder: object, pattern: RegExp): string[] =>
  Object.entries(Object.getOwnPropertyDescriptors(holder)).flatMap(([name, { value }]) =>
    typeof value === 'function' && pattern.test(name) ? [name] : [],
  );

const isOwnPort = (port: unknown): boolean =>
  [...ownServers].some((it) => (it.address() as net.AddressInfo | null)?.port === Number(port));

/** `connect` and `listen` take options, a port with a host, or a path. */
function addressIn(args: unknown[]): { port?: unknown; host?: string; path?: unknown } {
  const [first, second] = args.flat();
  if (typeof first === 'object' && first !== null) return first;
  if (typeof first === 'string' && Number.isNaN(Number(first))) return { path: first };
  const port = typeof first === 'function' ? undefined : first;
  return { port, host: typeof second === 'string' ? second : undefined };
}

/** A test of an HTTP service may start its server on a free port, and talk to that. */
function confineNetwork(): void {
  patch<net.Server>(net.Server.prototype, 'listen', function (listen, args) {
    const { port, path } = addressIn(args);
    if (confinement.level !== 'off' && (path || Number(port) > 0)) throw refusal(NETWORK);
    ownServers.add(this.once('close', () => ownServers.delete(this)));
    return listen(...args);
  });
  patch<net.Socket>(net.Socket.prototype, 'connect', function (connect, args) {
    const { port, host, path } = addressIn(args);
    if (!path && LOOPBACK.has(host) && isOwnPort(port)) return connect(...args);
    outgoing.add(this);
    if (confinement.level === 'off') return connect(...args);
    const error = refusal(NETWORK);
    // Clients expect a connection to fail later, and not to throw.
    process.nextTick(() => this.destroy(error));
    return this;
  });
  patch<net.Socket>(net.Socket.prototype, 'write', function (write, args) {
    if (confinement.level === 'off') return write(...args);
    const { remotePort, localPort } = this;
    const isRemote = remotePort !== undefined && !isOwnPort(remotePort) && !isOwnPort(localPort);
    if (!isRemote && !outgoing.has(this)) return write(...args);
    this.destroy(refusal(NETWORK));
    return false;
  });
  refuse(dgram.Socket.prototype, ['bind', 'connect', 'send'], NETWORK);
  for (const holder of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype])
    refuse(holder, functionsOf(holder, /^(?:lookup|resolve|reverse)/), NETWORK, ([host]) =>
      LOOPBACK.has(String(host)),
    );
}

/**
 * Makes `confinement.level` take effect. Call it before the project's code loads, which may keep
 * hold of what it imports, and again for each run, since a reload puts built-ins back.
 */
export function prepareConfinement(realm: { process: object } = globalThis): void {
  confineNetwork();
  refuse(childProcess.ChildProcess.prototype, ['spawn'], 'starts a process');
  refuse(childProcess, ['spawnSync', 'execSync', 'execFileSync'], 'starts a process');
  for (const holder of new Set([process, realm.process]))
    refuse(holder, ['kill', 'abort', 'chdir'], 'controls a process');
  for (const holder of [fs, fs.promises])
    refuse(holder, functionsOf(holder, /^[a-z]/), 'uses the file system', () => {
      return confinement.level !== 'all';
    });
  if (!patches.has(threads.Worker)) {
    threads.Worker = new Proxy(threads.Worker, {
      construct(target, args, subclass) {
        if (confinement.level !== 'off') throw refusal('starts a thread');
        return Reflect.construct(target, args, subclass) as object;
      },
    });
    patches.add(threads.Worker);
  }
  syncBuiltinESMExports();
}
