import { runMutation } from '../commands/run.ts';
import { defineCommand, FILTER_FLAGS, json, printJson, sessionRequestOf } from './command.ts';

export const command = defineCommand({
  flags: { ...FILTER_FLAGS, json },
  async run(args, signal) {
    const result = await runMutation(await sessionRequestOf(args), signal);
    if (args.flags.json) printJson(result);
    return result.exitCode;
  },
});
