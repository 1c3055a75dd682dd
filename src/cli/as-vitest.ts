// `flipmut --as-vitest`, the command of the `vitest` script that `init` adds for Yarn and pnpm.
import { runMain } from 'node:module';
import { locateProgram } from '../config/installed.ts';

/** Sends a call with `--mutate` to flipmut, and every other call to Vitest untouched. */
export async function runAsVitest(args: string[]): Promise<void> {
  const program = locateProgram('vitest', process.cwd())?.program;
  // Without a Vitest, flipmut's own start says that it is missing.
  if (!program || args.some((argument) => /^--mutate(?:$|[=.])/.test(argument)))
    return (await import('./from-vitest.ts')).runFromVitest(args);
  process.argv.splice(1, Infinity, program, ...args);
  runMain(program);
}
