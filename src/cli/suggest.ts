import * as is from '../config/values.ts';
import { Interrupted } from '../execute/worker.ts';
import { ExitCode, FlipmutError } from '../model/errors.ts';
import { plural } from '../model/spelling.ts';
import { withReporter } from '../report/index.ts';
import { Progress } from '../report/progress.ts';
import { option, quieted } from '../config/options.ts';
import type { Reporter } from '../model/reporter.ts';
import { inert } from '../report/terminal.ts';
import { runPass } from '../commands/run.ts';
import { requireWarmWorkers } from '../config/plugins.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { GeneratorSettings } from '../commands/suggest/generator.ts';
import { summaryOf } from '../commands/suggest/print.ts';
import { readState } from '../store/suggestions.ts';
import { suggest } from '../commands/suggest/suggest.ts';
import type { Arguments } from './arguments.ts';
import { FILTER_FLAGS, json, printJson, sessionRequestOf, type Command } from './command.ts';

const DEFAULTS = { budget: 120, tries: 3, timeout: 300 };

function generatorOf(args: Arguments): GeneratorSettings | undefined {
  const command = args.flags['generator'];
  const tries = Number(args.flags['generator-tries'] ?? DEFAULTS.tries);
  const timeoutSeconds = Number(args.flags['generator-timeout'] ?? DEFAULTS.timeout);
  if (typeof command === 'string') return { command, tries, timeoutSeconds };
  const stray = Object.keys(args.flags).find((name) => name.startsWith('generator-'));
  if (stray) throw new FlipmutError(`--${stray} needs --generator COMMAND.`);
  return undefined;
}

/** A line for each stage, and in a terminal a bar for the one under way. */
class Narrator {
  readonly #speaks: boolean;
  #bar: Progress | undefined;
  #done = 0;

  constructor(speaks: boolean) {
    this.#speaks = speaks;
  }

  say(text: string): void {
    this.stop();
    if (this.#speaks) console.log(inert(text));
  }

  advance(label: string, done: number, total: number): void {
    if (this.#speaks) this.#bar ??= new Progress(label, total);
    for (; this.#done < done; this.#done++) this.#bar?.step();
  }

  stop(): void {
    this.#bar?.stop();
    this.#bar = undefined;
    this.#done = 0;
  }

  followRun(): Reporter {
    let total = 0;
    return {
      onStart: ({ mutantCount }) => this.say(`Judging ${plural((total = mutantCount), 'mutant')}.`),
      onVerdict: () => this.advance('mutants', this.#done + 1, total),
    };
  }
}

export const command: Command = {
  flags: {
    ...FILTER_FLAGS,
    budget: option('SECONDS', is.seconds, `Time for the search (${DEFAULTS.budget})`),
    generator: option('COMMAND', is.text('a command'), 'Writes tests where the search finds none'),
    'generator-tries': option('N', is.count, `For each mutant (${DEFAULTS.tries})`),
    'generator-timeout': option('SECONDS', is.seconds, `For one answer (${DEFAULTS.timeout})`),
    json,
  },
  async run(args, signal) {
    const narrator = new Narrator(!args.flags['json']);
    const options = {
      budgetSeconds: Number(args.flags['budget'] ?? DEFAULTS.budget),
      force: args.flags['force'] === true,
      generator: generatorOf(args),
      onStage: (text: string) => narrator.say(text),
      onSettled: (done: number, total: number) => narrator.advance('mutants', done, total),
    };
    const request = await sessionRequestOf(args);
    return Workspace.use(request, signal, async (workspace) => {
      // A damaged store is better reported before a long run than after it.
      readState(workspace.root);
      const { settings, runner } = await workspace.open();
      requireWarmWorkers(runner, 'suggest');
      const result = await runPass(workspace, await workspace.plan(), narrator.followRun());
      if (result.interrupted) throw new Interrupted();
      const suggestions = await suggest(workspace, result, options);
      narrator.stop();
      // Only now, so that the reports have the proposals.
      await withReporter(quieted(settings), result.root, (reporter) => reporter.onEnd(result));
      if (args.flags['json']) printJson(suggestions);
      else console.log(`\n${await summaryOf(suggestions, workspace.root)}`);
      return ExitCode.passed;
    }).finally(() => narrator.stop());
  },
};
