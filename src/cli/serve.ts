import type { Socket } from 'node:net';
import { converse } from '../commands/serve/connection.ts';
import { HostProcess } from '../commands/serve/host-process.ts';
import { listen } from '../commands/serve/socket.ts';
import { option } from '../config/options.ts';
import * as is from '../config/values.ts';
import { FlipmutError } from '../model/errors.ts';
import { parseArguments } from './arguments.ts';
import { defineCommand, FILTER_FLAGS, sessionRequestOf } from './command.ts';

const isPort = (value: number): boolean => Number.isInteger(value) && value >= 0 && value < 2 ** 16;

const flags = {
  port: option('N', is.number('a port from 0 to 65535', isPort), 'For socket; 0 takes a free one'),
  address: option('HOST', is.text('an address'), 'For socket (127.0.0.1)'),
  ...FILTER_FLAGS,
};

export const command = defineCommand({
  flags,
  async run(given, signal) {
    // The protocol leaves what follows `--` to the server. After a second one, it is the runner's.
    const more = parseArguments('serve', given.rest, flags);
    const [channel, ...filters] = given.words;
    const args = {
      options: { ...given.options, ...more.options },
      flags: { ...given.flags, ...more.flags },
      words: [...filters, ...more.words],
      rest: more.rest,
    };
    const { port, address } = args.flags;
    if (channel !== 'stdio' && channel !== 'socket')
      throw new FlipmutError(
        `${channel ? `There is no channel "${channel}"` : 'Name a channel'}: "flipmut serve stdio" or "flipmut serve socket --port N".`,
      );
    if (channel === 'socket' && port === undefined)
      throw new FlipmutError('"flipmut serve socket" needs --port. With 0 it takes a free one.');
    if (channel === 'stdio' && (port ?? address) !== undefined)
      console.error('Warning: --port and --address have no effect on "flipmut serve stdio".');

    const host = new HostProcess(await sessionRequestOf(args));
    try {
      if (channel === 'stdio') await converse(process.stdin, process.stdout, host, signal);
      else {
        const withClient = (socket: Socket) => converse(socket, socket, host, signal);
        await listen({ port: port ?? 0, address: address ?? '127.0.0.1' }, withClient, signal);
      }
    } finally {
      await host.stop();
    }
  },
});
