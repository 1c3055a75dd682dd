// The one place where Node's ways out of a process are patched: programs, threads, servers and
// connections. A hook comes before the call, and refuses it by throwing.
import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import threads from 'node:worker_threads';
import { intercept } from './patch.ts';

const LOOPBACK = /^(?:localhost|127\.[\d.]+|0\.0\.0\.0|::1?)$/;
const { nextTick } = process;

export interface Program {
  /** The program's file and arguments, or a line for the shell. */
  words: string[];
  cwd: string | URL | undefined;
  /** A hook may replace this. */
  env: NodeJS.ProcessEnv;
}

/** A socket file has a `path`. A server that lets the system choose has port 0. */
export type Address = { path: string } | { host: string; port: number; isLoopback: boolean };

interface Hooks {
  program(program: Program): void;
  thread(): void;
  listen(server: net.Server, address: Address): void;
  /** Only for a server in another process. */
  connect(socket: net.Socket, address: Address): void;
}

export const nameOf = (address: Address): string =>
  'path' in address
    ? address.path
    : `${address.isLoopback ? 'localhost' : address.host}:${address.port}`;

export const addressOf = (host: string, port: unknown): Address => ({
  host,
  port: Number(port) || 0,
  isLoopback: LOOPBACK.test(host),
});

const subscribers: Partial<Hooks>[] = [];

/** `listen` and `connect` take options, a port with a host, or a path. */
function addressIn(args: unknown[]): Address {
  // `net.connect` passes its arguments on as one array.
  const [first, second] = Array.isArray(args[0]) ? (args[0] as unknown[]) : args;
  const isPath = typeof first === 'string' && Number.isNaN(Number(first));
  const given = typeof first === 'object' && first ? first : { port: first, host: second };
  const { path = isPath && first, port, host } = given as Record<string, unknown>;
  if (path) return { path: String(path) };
  return addressOf((typeof host === 'string' && host) || 'localhost', port);
}

function patchNetwork(): void {
  let servers: WeakRef<net.Server>[] = [];
  const isOwn = (address: Address): boolean =>
    servers.some((server) => {
      const own = server.deref()?.address();
      if ('path' in address) return own === address.path;
      return address.isLoopback && typeof own === 'object' && own?.port === address.port;
    });
  intercept<net.Server>(net.Server.prototype, 'listen', function (listen, args) {
    for (const hooks of subscribers) hooks.listen?.(this, addressIn(args));
    servers = [...servers.filter((server) => server.deref()), new WeakRef(this)];
    return listen(...args);
  });
  intercept<net.Socket>(net.Socket.prototype, 'connect', function (connect, args) {
    const address = addressIn(args);
    try {
      if (!isOwn(address)) for (const hooks of subscribers) hooks.connect?.(this, address);
    } catch (error) {
      // Clients expect a connection to fail later, and hold their writes back until then.
      nextTick(() => this.destroy(error as Error));
      return Object.assign(this, { connecting: true });
    }
    return connect(...args);
  });
}

function patchPrograms(): void {
  const announce = (program: Program): NodeJS.ProcessEnv => {
    for (const hooks of subscribers) hooks.program?.(program);
    return program.env;
  };
  intercept(childProcess.ChildProcess.prototype, 'spawn', (spawn, args) => {
    const options = args[0] as { args: unknown[]; cwd?: string; envPairs: string[] };
    const pairs = options.envPairs.map((pair) => pair.split(/(?<=^.[^=]*)=/s, 2));
    const env = announce({
      words: options.args.map(String),
      cwd: options.cwd,
      env: Object.fromEntries(pairs),
    });
    options.envPairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    return spawn(...args);
  });
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    intercept(childProcess, name, (run, [command, ...rest]) => {
      const list = rest.find(Array.isArray) as unknown[] | undefined;
      const options = rest.find((it) => it && !Array.isArray(it)) as Partial<Program> | undefined;
      const words = [command, ...(list ?? [])].map(String);
      const env = announce({ words, cwd: options?.cwd, env: options?.env ?? process.env });
      return run(command, ...(list ? [list] : []), { ...options, env });
    });
  }
  threads.Worker = new Proxy(threads.Worker, {
    construct(target, args, subclass) {
      for (const hooks of subscribers) hooks.thread?.();
      return Reflect.construct(target, args, subclass);
    },
  });
}

/** Hooks last as long as the process. The latest to subscribe is asked first. */
export function onEntryPoints(hooks: Partial<Hooks>): void {
  if (subscribers.unshift(hooks) > 1) return;
  patchNetwork();
  patchPrograms();
  syncBuiltinESMExports();
}
