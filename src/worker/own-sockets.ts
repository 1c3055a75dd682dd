// Connections between a test and a server in the same process. Nothing more can arrive on one whose
// ends have read all that the other has written, so only a timer can end a wait for it.
import { subscribe } from 'node:diagnostics_channel';
import type net from 'node:net';
import { onEntryPoints } from './entry-points.ts';

type WithHandle = { _handle?: { ref(): void; unref(): void; hasRef(): boolean } | null };

const hasReadAll = (reader: net.Socket, writer: net.Socket): boolean =>
  reader.bytesRead === writer.bytesWritten && reader.readableEnded === writer.writableEnded;

const areEnds = (a: net.Socket, b: net.Socket): boolean =>
  a.localPort !== undefined && a.localPort === b.remotePort && a.remotePort === b.localPort;

export class OwnSockets {
  #servers: net.Server[] = [];
  #sockets: net.Socket[] = [];

  constructor() {
    onEntryPoints({
      listen: (server) => (this.#servers = [...this.#servers.filter((it) => it.listening), server]),
    });
    for (const channel of ['net.client.socket', 'net.server.socket'])
      subscribe(channel, (message) => {
        this.#sockets = [...this.#open(), (message as { socket: net.Socket }).socket];
      });
  }

  /** Whether no data, connection or end of a stream is on its way. `ignored` are not the tests'. */
  areQuiet(ignored: Set<unknown>): boolean {
    const open = this.#open().filter((socket) => !ignored.has(socket));
    return open.every((socket) => open.some((it) => areEnds(socket, it) && hasReadAll(socket, it)));
  }

  /** The handles by which the servers and connections keep the process alive. */
  holdingHandles(): NonNullable<WithHandle['_handle']>[] {
    const all = [...this.#servers, ...this.#sockets] as WithHandle[];
    return all.flatMap(({ _handle: handle }) => (handle?.hasRef() ? handle : []));
  }

  #open(): net.Socket[] {
    return this.#sockets.filter(({ destroyed }) => !destroyed);
  }
}
