import { runMutation } from '../commands/run.ts';
import { FILTER_FLAGS, json, printJson, sessionRequestOf, type Command } from './command.ts';

export const command: Command = {
  flags: { ...FILTER_FLAGS, json },
  async run(args, signal) {
    const result = await runMutation(await sessionRequestOf(args), signal);
    if (args.flags['json']) printJson(result);
    return result.exitCode;
  },
};
