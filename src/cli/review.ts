import fs from 'node:fs';
import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { ExitCode, FlipmutError } from '../model/errors.ts';
import { colors } from '../report/terminal.ts';
import { readRequirement } from '../commands/review/alignment/requirement.ts';
import { feedbackOf, stepLinesOf } from '../commands/review/feedback.ts';
import { reviewIteration } from '../commands/review/loop/loop.ts';
import type { Review } from '../commands/review/model.ts';
import { runReview, type ReviewRequest } from '../commands/review/review.ts';
import type { Arguments } from './arguments.ts';
import { FILTER_FLAGS, json, printJson, sessionRequestOf, type Command } from './command.ts';
import { withOutputDiverted } from './output.ts';

const DEFAULT_JUDGE_SECONDS = 60;

function judgeOf({ judge, 'judge-timeout': timeout }: Arguments['flags']): ReviewRequest['judge'] {
  if (timeout !== undefined && !judge)
    throw new FlipmutError('--judge-timeout needs --judge COMMAND.');
  if (typeof judge !== 'string') return undefined;
  return { command: judge, timeoutSeconds: Number(timeout ?? DEFAULT_JUDGE_SECONDS) };
}

function textOf(review: Review): string {
  const paint = review.verdict === 'ALL_PASS' ? colors.green : colors.red;
  return [
    ...feedbackOf(review),
    stepLinesOf(review).join('\n'),
    `Verdict: ${colors.bold(paint(review.verdict))}`,
  ].join('\n\n');
}

export const command: Command = {
  flags: {
    ...FILTER_FLAGS,
    requirement: option('FILE', is.text('a path'), 'What the code is meant to do'),
    judge: option('COMMAND', is.text('a command'), 'Settles what the review leaves in doubt'),
    'judge-timeout': option('SECONDS', is.seconds, `For one answer (${DEFAULT_JUDGE_SECONDS})`),
    'held-out': option(
      'GLOB',
      is.list(is.text('a glob')),
      "Tests that the code's writer does not see",
    ),
    all: toggle('Go on after a step fails'),
    mutation: { ...toggle('Leave the mutants out'), label: '--no-mutation' },
    tdd: toggle('Review one iteration of the loop in .tdd-working'),
    json,
  },
  async run(args, signal) {
    const { flags } = args;
    const patterns = flags['held-out'] as string[] | undefined;
    const request: ReviewRequest = {
      ...(await sessionRequestOf(args)),
      requirement:
        typeof flags['requirement'] === 'string'
          ? readRequirement(process.cwd(), flags['requirement'])
          : undefined,
      judge: judgeOf(flags),
      heldOut: patterns && { folder: fs.realpathSync.native('.'), patterns, origin: '--held-out' },
      all: flags['all'] === true,
      mutation: flags['mutation'] !== false,
    };
    const { review, summary } = await withOutputDiverted(async () =>
      flags['tdd']
        ? reviewIteration(request, signal)
        : { review: await runReview(request, signal), summary: undefined },
    );
    if (flags['json']) printJson(review);
    else console.log(summary?.join('\n') ?? textOf(review));
    return review.verdict === 'ALL_PASS' ? ExitCode.passed : ExitCode.gateFailed;
  },
};
