import { FlipmutError } from '../model/errors.ts';
import { didYouMean } from '../model/spelling.ts';
import { parseArguments } from './arguments.ts';
import type { Command } from './command.ts';
import { guarded } from './guarded.ts';
import { COMMANDS, helpOf } from './help.ts';
import { withOutputDiverted } from './output.ts';

/** A word that is nearly a command is a test filter only if a file or folder has it in its name. */
async function refuseMistypedCommand(word: string): Promise<void> {
  const hint = /^[a-z]+$/.test(word) && didYouMean(word, Object.keys(COMMANDS), 'flipmut ');
  if (!hint) return;
  const { globSync } = await import('tinyglobby');
  const names = globSync(`**/*${word}*`, { ignore: ['**/node_modules/**'], onlyFiles: false });
  if (!names.some((name) => name.split(/[^a-z]/).includes(word)))
    throw new FlipmutError(
      `Unknown command "${word}".${hint} To use it as a test filter, write "flipmut run ${word}".`,
    );
}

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
    if (!isNamed) await refuseMistypedCommand(first);
    const parsed = parseArguments(name, args.slice(isNamed ? 1 : 0), command.flags);
    const run = async () => (await command.run(parsed, signal)) ?? 0;
    return parsed.flags['json'] ? withOutputDiverted(run) : run();
  });
}
