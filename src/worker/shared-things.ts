import type net from 'node:net';
import type { SharedUse } from '../model/run.ts';
import { Databases } from './databases.ts';
import { nameOf, onEntryPoints, type Address } from './entry-points.ts';
import { refusal } from './file-guard.ts';
import type { Guard } from './guard.ts';
import { intercept } from './patch.ts';

interface Run {
  hasTurn: boolean;
  giveUp(): void;
  use?: SharedUse;
  /** The run listens on a socket file, which is a matter between the runs of one test file. */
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

  constructor(guard: Guard, onDatabase: () => void, isTearingDown: () => boolean) {
    this.#isTearingDown = isTearingDown;
    this.#databases = new Databases(([file]) => {
      // Also for a database in memory, since SQL can attach any file.
      onDatabase();
      if (!file) return false;
      if (!guard.mayChange(file, 'write')) throw refusal('open', file);
      if (!this.#run || isTearingDown() || guard.isPrivate(file)) return false;
      this.#claim({ database: true });
      return true;
    });
    onEntryPoints({
      listen: (server, address) => this.#listening(server, address),
      connect: (socket, address) => {
        if (!this.#run) return;
        const use = { server: nameOf(address) };
        this.#claim(use);
        this.#sockets.push(socket);
        // A pool may keep the connection for a later run. Node resets `write` as it connects.
        socket.prependOnceListener('connect', () =>
          intercept(socket, 'write', (write, args) => (this.#claim(use), write(...args))),
        );
      },
    });
  }

  /** Settles if the run has to be given up. */
  begin(hasTurn: boolean): Promise<void> {
    return new Promise((giveUp) => (this.#run = { hasTurn, giveUp }));
  }

  /** Lets go of what the run has left open, as the end of its process would. */
  end(): Pick<Run, 'use' | 'listensOnPath'> {
    const { use, listensOnPath } = this.#run!;
    if (!this.#hasGivenUp) this.#run = undefined;
    const databases = this.#databases.end();
    const servers = this.#servers.splice(0).filter(({ listening }) => listening);
    for (const server of servers) server.close();
    // An open transaction would hold its locks, and cutting a connection throws in its client.
    const isConnected = this.#sockets.splice(0).some(holdsProcess);
    const left = isConnected ? 'open' : (databases ?? (servers[0] && 'closed'));
    return { use: use && { ...use, left }, listensOnPath };
  }

  #listening(server: net.Server, address: Address): void {
    if (!this.#run) return;
    if ('path' in address) this.#run.listensOnPath = true;
    else if (address.port === 0) {
      server.prependOnceListener('listening', () =>
        this.#randomPorts.add((server.address() as net.AddressInfo | null)?.port ?? 0),
      );
    } else if (!this.#randomPorts.has(address.port)) {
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
