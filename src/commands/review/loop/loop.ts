// One review as an iteration of a test-driven loop, which talks through files.
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import writeFileAtomic from 'write-file-atomic';
import { findUp } from '../../../config/project.ts';
import { FlipmutError, messageOf } from '../../../model/errors.ts';
import { relativeTo } from '../../../model/paths.ts';
import { readRequirement } from '../alignment/requirement.ts';
import { feedbackOf, stepLinesOf } from '../feedback.ts';
import { heldOutAmong } from '../held-out.ts';
import type { Review, StepName } from '../model.ts';
import { runReview, type Loop, type ReviewRequest } from '../review.ts';
import { appendToLog } from './log.ts';
import { recall, remember } from './memory.ts';
import { OpenQuestions } from './open-questions.ts';
import { RememberedTests } from './remembered-tests.ts';
import { readState, STATE_FILE, stateAfter, type LoopState } from './state.ts';
import { Allowances } from './suppressions.ts';
import { parseTestCommand } from './test-command.ts';

const REQUIREMENT_FILE = '.tdd-working/inputs/requirement.md';
const OUTPUT_FOLDER = '.tdd-working/reviewer';

function existingPaths(
  root: string,
  state: LoopState,
  field: 'testFilePaths' | 'implFilePaths',
): string[] {
  return state[field].map((name) => {
    const file = path.resolve(root, name.replaceAll('\\', '/'));
    if (!fs.existsSync(file))
      throw new FlipmutError(`"${field}" in ${STATE_FILE} names ${name}, which does not exist.`);
    return fs.realpathSync.native(file);
  });
}

/** What is given on the command line wins over the state file. */
async function requestFrom(
  root: string,
  state: LoopState,
  given: ReviewRequest,
): Promise<ReviewRequest & { loop: Loop }> {
  const command = state.testCommand?.trim()
    ? await parseTestCommand(state.testCommand, root)
    : undefined;
  const testPaths = existingPaths(root, state, 'testFilePaths');
  const threshold = state.mutationThreshold ?? undefined;
  const patterns = state.heldOutTestPaths ?? [];
  const heldOut = given.heldOut ?? {
    folder: fs.realpathSync.native(root),
    patterns,
    origin: `"heldOutTestPaths" in ${STATE_FILE}`,
  };
  // A command that names the visible tests would not find the others.
  const moreFilters = command?.hasFilters
    ? globSync(heldOut.patterns, {
        cwd: heldOut.folder,
        absolute: true,
        dot: true,
        ignore: ['**/node_modules/**'],
      }).map((file) => relativeTo(command.cwd, file))
    : [];
  Object.assign(process.env, command?.env);
  const memory = recall(root, state.iteration);
  return {
    ...given,
    cwd: command?.cwd ?? root,
    requirement: given.requirement ?? readRequirement(root, REQUIREMENT_FILE),
    heldOut,
    loop: {
      allowances: new Allowances(fs.realpathSync.native(root), state.allowedSuppressions ?? []),
      tests: new RememberedTests(memory.tests),
      questions: new OpenQuestions(memory.questions, state.iteration),
      followsImports: given.options.mutate === undefined,
    },
    runnerArgs: [...moreFilters, ...(command?.runnerArgs ?? []), ...given.runnerArgs],
    options: {
      mutate: existingPaths(root, state, 'implFilePaths'),
      ...(command && { runner: command.runner, testScript: 'none' }),
      ...(command?.config && { config: command.config }),
      ...(threshold !== undefined && { threshold }),
      ...given.options,
    },
    chooseTests(paths) {
      const chosen = paths.filter((file) =>
        testPaths.some((named) => file === named || file.startsWith(named + path.sep)),
      );
      if (chosen.length > 0) return [...chosen, ...heldOutAmong(paths, heldOut)];
      throw new FlipmutError(
        `"testFilePaths" in ${STATE_FILE} names no file that the runner takes for a test. Check it against "testCommand" and the runner's config.`,
      );
    },
  };
}

function summaryOf(review: Review, iteration: number, phase: string, warnings: string[]): string[] {
  const stepNamed = (name: StepName) => review.steps.find((step) => step.name === name)!;
  const said = (name: StepName): string =>
    stepNamed(name).status === 'not run' ? 'not run' : stepNamed(name).summary;
  const decisive = review.steps.find(({ status }) => status === 'failed');
  return [
    `DONE: reviewer iteration ${iteration}`,
    `Verdict: ${review.verdict}`,
    `Tests: ${said(stepNamed('flakiness').status === 'failed' ? 'flakiness' : 'failures')}`,
    `Cheating: ${said('cheating')}`,
    `Mutation: ${said('mutation')}`,
    `State: ${phase}${decisive ? `, decided by ${decisive.name}; see ${OUTPUT_FOLDER}/feedback.md` : ''}`,
    // All warnings share a line, so that the summary never has more than eight.
    ...(warnings.length > 0 ? [`Warning: ${warnings.join(' ')}`] : []),
    ...(review.verdict === 'ALL_PASS' ? ['<promise>COMPLETE</promise>'] : []),
  ];
}

function record(
  root: string,
  found: Review,
  iteration: number,
  { tests, questions }: Loop,
): { review: Review; summary: string[] } {
  const state = stateAfter(root, found, iteration);
  const memory = remember(root, found, iteration, {
    tests: tests.stored,
    questions: questions.stored,
  });
  const review = { ...found, warnings: [...memory.warnings, ...found.warnings] };
  const write = (name: string, text: string): void =>
    writeFileAtomic.sync(path.join(root, OUTPUT_FOLDER, name), text);
  fs.mkdirSync(path.join(root, OUTPUT_FOLDER), { recursive: true });
  write('feedback.md', `${feedbackOf(review, { quotesRequirement: true }).join('\n\n')}\n`);
  write('verdict.md', `${review.verdict}\n`);
  memory.save();
  // Last, since a loop acts as soon as the phase changes.
  state.save();
  appendToLog(root, iteration, [
    ...review.runs.map(({ passed, failed }, index, { length }) => {
      const counts = [
        ...(passed === undefined ? [] : [`${passed} passed`]),
        `${failed.length} failed`,
      ];
      return `Run ${index + 1} of ${length}: ${counts.join(', ')}${failed.length > 0 ? ` (${failed.join('; ')})` : ''}`;
    }),
    ...stepLinesOf(review),
    ...feedbackOf(review, { isFull: true }).flatMap((part) =>
      part.split('\n').filter((line) => line.trim()),
    ),
    `Verdict: ${review.verdict}, phase ${state.phase}`,
  ]);
  return { review, summary: summaryOf(review, iteration, state.phase, memory.warnings) };
}

/** `summary` is the lines for standard output. */
export async function reviewIteration(
  given: ReviewRequest,
  signal?: AbortSignal,
): Promise<{ review: Review; summary: string[] }> {
  const root = findUp(given.cwd, '.tdd-working') ?? given.cwd;
  const state = readState(root);
  const request = await requestFrom(root, state, given);
  appendToLog(root, state.iteration, [
    `Reviewing ${state.implFilePaths.join(', ')} with ${state.testFilePaths.join(', ')}`,
  ]);
  try {
    return record(root, await runReview(request, signal), state.iteration, request.loop);
  } catch (error) {
    appendToLog(root, state.iteration, [`Stopped with no verdict: ${messageOf(error)}`]);
    throw error;
  }
}
