import net from 'node:net';
import type { SharedUse } from '../model/run.ts';
import { Databases } from './databases.ts';
import { watchConnections } from './inputs/unobservable.ts';
import { intercept } from './patch.ts';
import type { WritePolicy } from './write-policy.ts';

interface Run {
  policy: WritePolicy;
  hasTurn: boolean;
  giveUp(): void;
  use?: SharedUse;
  /** It listens on a socket file, which is a matter between the runs of one test file. */
  listensOnPath?: boolean;
}

const holdsProcess = (socket: net.Socket): boolean =>
  !socket.destroyed &&
  !socket.writableEnded &&
  (socket as { _handle?: { hasRef?(): boolean } })._handle?.hasRef?.() !== false;

/**
 * Watches what a run has in common with those of other workers: database files, fixed ports and
 * servers. A run that comes upon one out of turn is given up before it can do anything there.
 */
export class SharedThings {
  readonly #databases: Databases;
  /** Tests find a free port by listening on port 0, and then listen on it by number. */
  readonly #randomPorts = new Set<number>();
  #servers: net.Server[] = [];
  #sockets: net.Socket[] = [];
  #run: Run | undefined;

  /** The tests of such a run go on until the worker ends, and must stay out all that time. */
  #hasGivenUp = false;
  readonly #isTearingDown: () => boolean;

  constructor(onDatabase: () => void, isTearingDown: () => boolean) {
    this.#isTearingDown = isTearingDown;
    this.#databases = new Databases((files) => {
      // Also for one in memory or only for reading, since SQL can attach any file.
      onDatabase();
      const policy = this.#run?.policy;
      if (!policy || files.length === 0 || isTearingDown()) return false;
      if (policy.isPrivate(files[0]!)) return false;
      this.#claim({ database: true });
      policy.admitNative(files);
      return true;
    });
    const listening = this.#listening.bind(this);
    intercept<net.Server>(net.Server.prototype, 'listen', function (listen, args) {
      const options = args[0] as net.ListenOptions | undefined;
      listening(this, options?.port ?? options?.path ?? args[0]);
      return listen(...args);
    });
    watchConnections((socket, server) => {
      if (!this.#run) return;
      this.#claim({ server });
      this.#sockets.push(socket);
      // A pool may keep the connection for a later run.
      intercept(socket, 'write', (write, args) => (this.#claim({ server }), write(...args)));
    });
  }

  /** Settles if the run has to be given up. */
  begin(policy: WritePolicy, hasTurn: boolean): Promise<void> {
    return new Promise((giveUp) => (this.#run = { policy, hasTurn, giveUp }));
  }

  /** Lets go of what the run has left open, as the end of its process would. */
  end(): Pick<Run, 'use' | 'listensOnPath'> {
    const { use, listensOnPath, policy } = this.#run!;
    if (!this.#hasGivenUp) this.#run = undefined;
    const databases = this.#databases.end();
    if (databases.left !== 'open') policy.changed(databases.files);
    const servers = this.#servers.splice(0).filter(({ listening }) => listening);
    for (const server of servers) server.close();
    // An open transaction would hold its locks, and cutting a connection throws in its client.
    const isConnected = this.#sockets.splice(0).some(holdsProcess);
    const left = isConnected ? 'open' : (databases.left ?? (servers[0] && 'closed'));
    return { use: use && { ...use, left }, listensOnPath };
  }

  #listening(server: net.Server, where: unknown): void {
    const port = typeof where === 'string' || typeof where === 'number' ? Number(where) : 0;
    if (!this.#run) return;
    if (Number.isNaN(port)) this.#run.listensOnPath = true;
    else if (port === 0) {
      server.prependOnceListener('listening', () =>
        this.#randomPorts.add((server.address() as net.AddressInfo | null)?.port ?? 0),
      );
    } else if (!this.#randomPorts.has(port)) {
      this.#claim({});
      this.#servers.push(server);
    }
  }

  #claim(use: SharedUse): void {
    const run = this.#run;
    if (!run || this.#isTearingDown()) return;
    run.use = { ...use, ...run.use };
    if (run.hasTurn) return;
    this.#hasGivenUp = true;
    run.giveUp();
    throw new Error('flipmut starts this run again, once no other uses a database, port or server');
  }
}
