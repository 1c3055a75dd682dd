import { FlipmutError } from '../model/errors.ts';
import { didYouMean } from '../model/spelling.ts';
import { parseArguments } from './arguments.ts';
import type { Command } from './command.ts';
import { guarded } from './guarded.ts';
import { HELP } from './help.ts';

// Each command loads only what it needs.
const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  run: () => import('./run.ts'),
  comment: () => import('./comment.ts'),
  init: () => import('./init.ts'),
  list: () => import('./list.ts'),
  show: () => import('./show.ts'),
  history: () => import('./history.ts'),
  mark: () => import('./mark.ts'),
  merge: () => import('./merge.ts'),
  review: () => import('./review.ts'),
  suggest: () => import('./suggest.ts'),
  accept: () => import('./accept.ts'),
  verify: () => import('./verify.ts'),
};

/** Resolves to the exit code. */
export function main(args: string[]): Promise<number> {
  return guarded(async (signal) => {
    const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    if (own.includes('--help') || own.includes('-h') || own[0] === 'help') {
      console.log(HELP);
      return 0;
    }
    if (own.includes('--version') || own.includes('-v')) {
      console.log((await import('../config/project.ts')).packageVersion());
      return 0;
    }
    const [first = ''] = args;
    const isNamed = Object.hasOwn(COMMANDS, first);
    const { command } = await COMMANDS[isNamed ? first : 'run']!();
    try {
      return await command.run(
        parseArguments(isNamed ? args.slice(1) : args, command.flags),
        signal,
      );
    } catch (error) {
      // A misspelt command is read as a test filter that matches nothing.
      if (
        error instanceof FlipmutError &&
        !isNamed &&
        error.message.startsWith('No test file matches')
      ) {
        error.message += didYouMean(first, Object.keys(COMMANDS), 'flipmut ');
      }
      throw error;
    }
  });
}
