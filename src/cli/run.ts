import { runMutation } from '../commands/run.ts';
import { FILTER_FLAGS, printJson, sessionRequestOf, withoutText, type Command } from './command.ts';

export const command: Command = {
  flags: { ...FILTER_FLAGS, json: 'boolean' },
  async run(args, signal) {
    const request = await sessionRequestOf(args);
    if (args.flags['json']) request.options = withoutText(request.options);
    const result = await runMutation(request, signal);
    if (args.flags['json']) printJson(result);
    return result.exitCode;
  },
};
