import fs from 'node:fs';
import path from 'node:path';
import { isTestMaterial } from '../../src/workspace/scope/names.ts';
import { isSourceFile } from '../../src/analysis/parse.ts';
import { takesValue } from '../../src/cli/arguments.ts';
import { flags } from './flags.ts';

/** Vitest flags whose value could be mistaken for a test filter or a source file. */
const FLAG_WITH_VALUE =
  /^-(?:t|-(?:testNamePattern|test-name-pattern|project|dir|exclude|environment|mode|pool|reporter|outputFile|retry|bail|shard|configLoader|tags-?[fF]ilter|\w+-?[tT]imeout|max-?\w+))$/;

function namesSource(word: string): boolean {
  const file = word.replace(/:\d+(?:-\d+)?$/, '');
  const isGlob = file.includes('*');
  return (
    isSourceFile(file) &&
    (isGlob || fs.existsSync(file)) &&
    !isTestMaterial(path.relative('.', file).replaceAll(path.sep, '/'))
  );
}

/** Turns Vitest's command line, with `--mutate` and `--mutate.*` in it, into flipmut's. */
export function translateArguments(given: string[]): string[] {
  const args = given.filter((argument) => argument !== '--' && argument !== '--run');
  const own = ['run', '--runner=vitest', '--test-script=none'];
  if (flags.subcommands?.includes(args[0] ?? '') && args.shift() !== 'run') own.push('--watch');
  const vitest: string[] = [];
  for (let argument = args.shift(); argument !== undefined; argument = args.shift()) {
    const [name = '', inlineValue] = argument.split(/=(.*)/s);
    const value = (): string => inlineValue ?? args.shift() ?? '';
    if (name === '--mutate') {
      if (inlineValue !== undefined) own.push(argument);
    } else if (name.startsWith('--mutate.')) {
      const option = name.slice('--mutate.'.length);
      own.push(
        takesValue(option) ? `--${option}=${value()}` : `--${argument.slice('--mutate.'.length)}`,
      );
    } else if (name === '--config' || name === '-c') own.push(`--config=${value()}`);
    else if (name === '--root' || name === '-r') process.chdir(value());
    else if (name === '--watch' || name === '-w') own.push(argument.replace(/^-w$/, '--watch'));
    else if (name === '--shard') own.push(`--shard=${value()}`);
    else if (name === '--help' || name === '-h') own.push(name);
    else if (name.startsWith('-'))
      vitest.push(...(FLAG_WITH_VALUE.test(name) ? [name, value()] : [argument]));
    else own.push(namesSource(argument) ? `--mutate=${argument}` : argument);
  }
  return [...own, '--', ...vitest];
}
