import { NoTestFileMatches } from '../model/errors.ts';
import { didYouMean } from '../model/spelling.ts';
import { parseArguments } from './arguments.ts';
import type { Command } from './command.ts';
import { guarded } from './guarded.ts';
import { COMMANDS, helpOf } from './help.ts';

/** Resolves to the exit code. */
export function main(args: string[]): Promise<number> {
  return guarded(async (signal) => {
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    if (own.includes('--version') || own.includes('-v')) {
      console.log((await import('../config/project.ts')).packageVersion());
      return 0;
    }
    const first = own[own[0] === 'help' ? 1 : 0] ?? '';
    const isNamed = Object.hasOwn(COMMANDS, first);
    const name = isNamed ? first : 'run';
    const { command } = (await import(`./${name}.ts`)) as { command: Command };
    if (own.includes('--help') || own.includes('-h') || own[0] === 'help') {
      console.log(helpOf(name, command.flags));
      return 0;
    }
    try {
      return await command.run(
        parseArguments(name, args.slice(isNamed ? 1 : 0), command.flags),
        signal,
      );
    } catch (error) {
      // A misspelt command is read as a test filter that matches nothing.
      if (error instanceof NoTestFileMatches && !isNamed)
        error.message += didYouMean(first, Object.keys(COMMANDS), 'flipmut ');
      throw error;
    }
  });
}
