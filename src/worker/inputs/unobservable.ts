// The ways in which code can learn something without JavaScript in this thread reading it.
import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import net from 'node:net';
import threads from 'node:worker_threads';
import { intercept } from '../patch.ts';

export type Escape = 'process' | 'connection' | 'addon';

const LOOPBACK = /^(?:localhost|127\.[\d.]+|0\.0\.0\.0|::1?)$/;
/** Addons that only compute on what they are handed. */
const PURE_ADDON = /[\\/](?:bufferutil|utf-8-validate|bcrypt|argon2|fsevents)[\\/.]/;

/** Built-in modules that open files in native code. Loading them to patch them would print a warning. */
export const hasNativeReader = (names = ['sqlite', 'wasi']): boolean =>
  (process as unknown as { moduleLoadList: string[] }).moduleLoadList.some((entry) =>
    names.some((name) => entry === `NativeModule ${name}`),
  );

export function observeEscapes(onEscape: (escape: Escape) => void): void {
  const observe = (holder: object, name: string, escape: Escape): void =>
    intercept(holder, name, (call, args) => (onEscape(escape), call(...args)));
  observe(childProcess.ChildProcess.prototype, 'spawn', 'process');
  for (const name of ['spawnSync', 'execSync', 'execFileSync'])
    observe(childProcess, name, 'process');
  threads.Worker = new Proxy(threads.Worker, {
    construct: (target, args, subclass) => (
      onEscape('process'),
      Reflect.construct(target, args, subclass)
    ),
  });
  intercept(process, 'dlopen', (open, args) => {
    if (!PURE_ADDON.test(String(args[1]))) onEscape('addon');
    return open(...args);
  });
  observe(dgram.Socket.prototype, 'send', 'connection');
  // What a server in this process answers rests on reads that are observed.
  watchConnections(() => onEscape('connection'));
}

/** Tells of each connection to a server in another process, before it is made. */
export function watchConnections(onConnect: (socket: net.Socket, address: string) => void): void {
  let servers: WeakRef<net.Server>[] = [];
  intercept<net.Server>(net.Server.prototype, 'listen', function (listen, args) {
    servers = [...servers.filter((server) => server.deref()), new WeakRef(this)];
    return listen(...args);
  });
  intercept<net.Socket>(net.Socket.prototype, 'connect', function (connect, args) {
    // `net.connect` passes its arguments on as one array.
    const [first, second] = Array.isArray(args[0]) ? (args[0] as unknown[]) : args;
    const { path, port, host } = (
      typeof first === 'object' && first ? first : { path: first, port: first, host: second }
    ) as Record<string, unknown>;
    const isOwn = servers.some((server) => {
      const address = server.deref()?.address();
      if (!address || typeof address === 'string') return address && address === path;
      return address.port === Number(port) && (typeof host !== 'string' || LOOPBACK.test(host));
    });
    const name = Number(port) ? `${typeof host === 'string' ? host : 'localhost'}:${port}` : path;
    if (!isOwn) onConnect(this, String(name));
    return connect(...args);
  });
}
