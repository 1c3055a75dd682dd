import readline from 'node:readline';
import { toggle } from '../config/options.ts';
import { ExitCode, FlipmutError } from '../model/errors.ts';
import { plural } from '../model/spelling.ts';
import { colors, inert } from '../report/terminal.ts';
import { locateProject } from '../config/session.ts';
import { accept, diffOf, objectionTo, reject } from '../commands/suggest/accept.ts';
import { coloredPatch, proposalLines } from '../commands/suggest/print.ts';
import { CAVEAT, readState, type Proposal } from '../store/suggestions.ts';
import type { Arguments } from './arguments.ts';
import { findById, json, printJson, type Command } from './command.ts';

type Decision = 'accept' | 'reject' | 'skip' | 'quit';
const ANSWERS: Record<string, Decision> = { y: 'accept', n: 'reject', s: 'skip', q: 'quit' };

function chosenFrom(proposals: Proposal[], { words, flags }: Arguments): Proposal[] {
  if (words.length > 0 && flags['all'])
    throw new FlipmutError('Give either ids or --all, not both.');
  if (words.length === 0) return proposals;
  const named = words.map((id) => {
    const proposal = findById(proposals, id);
    if (proposal) return proposal;
    throw new FlipmutError(`No proposal has the id "${id}". "flipmut accept --list" shows them.`);
  });
  return [...new Set(named)];
}

/** Shows each proposal, and asks what to do with it. */
function openPrompt(
  total: number,
  signal: AbortSignal,
): { decide(lines: string[]): Promise<Decision>; close(): void } {
  const terminal = readline.createInterface({
    input: process.stdin,
    output: process.stdout,
    signal,
  });
  const answers = terminal.on('SIGINT', () => terminal.close())[Symbol.asyncIterator]();
  let count = 0;
  console.log(CAVEAT);
  return {
    async decide(lines) {
      console.log(`\n${colors.dim(`${++count}/${total}`)} ${lines.join('\n')}`);
      for (;;) {
        process.stdout.write('Make this change? [y]es, [n]o and never again, [s]kip, [q]uit: ');
        const { value, done } = await answers.next();
        const decision = done ? 'quit' : ANSWERS[value.trim().toLowerCase()[0] ?? ''];
        if (decision) return decision;
      }
    },
    close: () => terminal.close(),
  };
}

export const command: Command = {
  flags: {
    all: toggle('Every proposal, without asking'),
    reject: toggle('Drop them, and never propose them again'),
    list: toggle('Only show them'),
    json,
  },
  async run(args, signal) {
    const { flags, words } = args;
    const { root } = await locateProject(process.cwd(), args.options);
    const proposals = chosenFrom(readState(root).proposals, args);
    const say = (text: string): void => void (flags['json'] || console.log(text));
    const linesOf = async (proposal: Proposal): Promise<string[]> =>
      proposalLines(proposal, await diffOf(proposal, root));
    if (proposals.length === 0) say('No proposal is waiting. "flipmut suggest" makes them.');
    if (flags['list']) {
      const current = proposals.filter((proposal) => !objectionTo(proposal, root));
      if (flags['json']) {
        const diffs = await Promise.all(current.map((proposal) => diffOf(proposal, root)));
        printJson({ proposals: current.map((it, at) => ({ ...it, diff: diffs[at]!.join('\n') })) });
      } else for (const proposal of current) say(`${(await linesOf(proposal)).join('\n')}\n`);
      if (current.length > 0) say(CAVEAT);
      if (current.length < proposals.length)
        say(
          `Out of date: ${plural(proposals.length - current.length, 'proposal')}. Run "flipmut suggest" again.`,
        );
      return ExitCode.passed;
    }
    const asks = words.length === 0 && !flags['all'] && proposals.length > 0;
    if (asks && flags['reject'])
      throw new FlipmutError('--reject needs the ids of proposals, or --all.');
    if (asks && (flags['json'] || !process.stdin.isTTY || !process.stdout.isTTY)) {
      throw new FlipmutError(
        'There is no terminal to ask in. Name the proposals by id, or use --all; --list shows them.',
      );
    }

    const accepted: { id: string; file: string }[] = [];
    const rejected: string[] = [];
    const refused: { id: string; reason: string }[] = [];
    const prompt = asks ? openPrompt(proposals.length, signal) : undefined;
    try {
      for (const { id } of proposals) {
        // Read anew, since accepting one proposal moves the edits of the others for its file.
        const proposal = readState(root).proposals.find((it) => it.id === id);
        if (!proposal) continue;
        const objection = (): string | undefined =>
          flags['reject'] ? undefined : objectionTo(proposal, root);
        const decision = objection()
          ? 'accept'
          : ((await prompt?.decide(await linesOf(proposal))) ??
            (flags['reject'] ? 'reject' : 'accept'));
        if (decision === 'quit' || signal.aborted) break;
        if (decision === 'reject') {
          reject(proposal, root);
          rejected.push(id);
        }
        if (decision !== 'accept') continue;
        // Checked again, since a person may have edited the source while reading the test.
        const reason = objection();
        if (reason) {
          refused.push({ id, reason });
          console.error(
            inert(`flipmut: ${id} is refused: ${reason}. Run "flipmut suggest" again.`),
          );
          continue;
        }
        if (!prompt && !flags['json'])
          say(`${coloredPatch(await diffOf(proposal, root)).join('\n')}\n`);
        accepted.push({ id, file: await accept(proposal, root) });
      }
    } finally {
      prompt?.close();
    }
    for (const file of new Set(accepted.map((it) => it.file)))
      say(
        `Added ${plural(accepted.filter((it) => it.file === file).length, 'test')} to ${inert(file)}.`,
      );
    if (rejected.length > 0) say(`Rejected ${plural(rejected.length, 'proposal')}.`);
    if (flags['json']) printJson({ accepted, rejected, refused });
    return refused.length > 0 ? ExitCode.gateFailed : ExitCode.passed;
  },
};
