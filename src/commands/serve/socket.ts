import { once } from 'node:events';
import net from 'node:net';
import { FlipmutError, messageOf } from '../../model/errors.ts';

/** Any web page can make a browser post to a local port, and a request can name a config to run. */
const HTTP_REQUEST = /^[A-Z]+ /;

/** Listens until the last client has gone, or the signal comes. */
export async function listen(
  { port, address }: { port: number; address: string },
  converse: (socket: net.Socket) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const server = net.createServer({ allowHalfOpen: true, noDelay: true });
  await once(server.listen(port, address), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw new FlipmutError(
      error.code === 'EADDRINUSE'
        ? `Port ${port} is in use on ${address}. Choose another with --port, or 0 for any free one.`
        : `Cannot listen on ${address}, port ${port}: ${messageOf(error)}`,
    );
  });
  const bound = server.address() as net.AddressInfo;
  const host = bound.family === 'IPv6' ? `[${bound.address}]` : bound.address;
  console.error(`Listening on ${host}:${bound.port}`);
  if (!/^(?:127\.|::1$)/.test(bound.address))
    console.error("Warning: whoever can reach this address can run the project's code.");

  let clients = 0;
  await new Promise<void>((done) => {
    const endIfIdle = (): unknown => clients === 0 && done();
    signal.addEventListener('abort', endIfIdle);
    if (signal.aborted) done();
    server.on('connection', (socket) => {
      socket.on('error', () => {});
      // A connection that says nothing, as one that only checks the port, is no client.
      socket.once('readable', async () => {
        const first = socket.read() as Buffer | null;
        if (!first || HTTP_REQUEST.test(first.toString('latin1', 0, 20))) return socket.destroy();
        socket.unshift(first);
        clients++;
        await converse(socket);
        await new Promise((resolve) => socket.end(() => resolve(undefined)));
        clients--;
        return endIfIdle();
      });
    });
  });
  server.close();
}
