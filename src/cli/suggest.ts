import { Interrupted } from '../execute/worker.ts';
import { ExitCode, FlipmutError } from '../model/errors.ts';
import { plural } from '../model/spelling.ts';
import { createReporter } from '../report/index.ts';
import { Progress } from '../report/progress.ts';
import { quieted } from '../config/options.ts';
import type { Reporter } from '../model/reporter.ts';
import { inert } from '../report/terminal.ts';
import { runMutation } from '../commands/run.ts';
import { locateProject } from '../config/session.ts';
import type { GeneratorSettings } from '../commands/suggest/generator-process.ts';
import { summaryOf } from '../commands/suggest/print.ts';
import { readState } from '../store/suggestions.ts';
import { suggest } from '../commands/suggest/suggest.ts';
import type { Arguments } from './arguments.ts';
import { FILTER_FLAGS, printJson, sessionRequestOf, type Command } from './command.ts';

const DEFAULTS = { budget: 120, 'generator-tries': 3, 'generator-timeout': 300 };

function amountOf(name: keyof typeof DEFAULTS, { flags }: Arguments): number {
  const amount = Number(flags[name] ?? DEFAULTS[name]);
  const isCount = name === 'generator-tries';
  if (amount > 0 && (isCount ? Number.isInteger(amount) : Number.isFinite(amount))) return amount;
  const what = isCount ? 'a whole number, 1 or more' : 'a number of seconds above 0';
  throw new FlipmutError(`--${name} must be ${what}, not "${flags[name]}".`);
}

function generatorOf(args: Arguments): GeneratorSettings | undefined {
  const command = args.flags['generator'];
  const [tries, timeoutSeconds] = [
    amountOf('generator-tries', args),
    amountOf('generator-timeout', args),
  ];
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
    budget: 'string',
    force: 'boolean',
    generator: 'string',
    'generator-tries': 'string',
    'generator-timeout': 'string',
    json: 'boolean',
  },
  async run(args, signal) {
    const narrator = new Narrator(!args.flags['json']);
    const options = {
      budgetSeconds: amountOf('budget', args),
      force: args.flags['force'] === true,
      generator: generatorOf(args),
      onStage: (text: string) => narrator.say(text),
      onSettled: (done: number, total: number) => narrator.advance('mutants', done, total),
    };
    // Here `--budget` is for the search, and must not cut the mutation run short.
    const { budget: _, ...runOptions } = args.options;
    const request = await sessionRequestOf({ ...args, options: { ...runOptions, watch: false } });
    // A damaged store is better reported before a long run than after it.
    readState((await locateProject(request.cwd, {})).root);
    try {
      const quiet = { ...request.options, reporter: [narrator.followRun()], profile: false };
      const result = await runMutation({ ...request, options: quiet }, signal);
      if (result.interrupted) throw new Interrupted();
      const { settings, ...suggestions } = await suggest(result, request, options, signal);
      narrator.stop();
      // Only now, so that the reports have the proposals.
      await createReporter(quieted(settings), result.root).onEnd(result);
      if (args.flags['json']) printJson(suggestions);
      else console.log(`\n${summaryOf(suggestions)}`);
      return ExitCode.passed;
    } finally {
      narrator.stop();
    }
  },
};
