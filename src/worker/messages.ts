import type { Socket } from 'node:net';

const { parse, stringify } = JSON;

/** Sends one JSON message per line. */
export function send<Message>(socket: Socket, message: Message): void {
  socket.write(`${stringify(message)}\n`);
}

export function onMessage<Message>(socket: Socket, handle: (message: Message) => void): void {
  let partial = '';
  socket.setEncoding('utf8');
  socket.on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    for (const line of lines) handle(parse(line) as Message);
  });
}
