// `.tdd-working/state.json`, which the loop owns: a review changes four keys and keeps the rest.
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../../../config/config-file.ts';
import { FlipmutError, messageOf } from '../../../model/errors.ts';
import type { Review, ReviewVerdict } from '../model.ts';

export const STATE_FILE = '.tdd-working/state.json';

const PHASES = {
  ALL_PASS: 'COMPLETE',
  WEAK_TESTS: 'WRITING_TESTS',
  WEAK_CODE: 'WRITING_CODE',
} satisfies Record<ReviewVerdict, string>;
const LANGUAGES = /^(?:javascript|typescript|[jt]sx?|node(?:\.?js)?)$/i;

const names = v.array(v.pipe(v.string(), v.nonEmpty()));
const paths = v.pipe(names, v.nonEmpty());
const percentage = v.pipe(v.number(), v.minValue(0), v.maxValue(100));
const threshold = v.union([
  // Rounded, since 0.57 * 100 is not 57.
  v.pipe(
    percentage,
    v.transform((value) => (value <= 1 ? Math.round(value * 1e8) / 1e6 : value)),
  ),
  v.pipe(v.string(), v.regex(/^\d+(?:\.\d+)?%$/), v.transform(parseFloat), percentage),
]);

const FIELDS = {
  testFilePaths: [paths, 'a list of one or more paths'],
  implFilePaths: [paths, 'a list of one or more paths'],
  heldOutTestPaths: [v.nullish(names), 'a list of paths or globs'],
  allowedSuppressions: [v.nullish(names), 'a list such as ["src/a.js:lookup-table"]'],
  iteration: [v.pipe(v.number(), v.integer(), v.minValue(0)), 'a whole number'],
  mutationThreshold: [v.nullish(threshold), 'a fraction such as 0.8, or a percentage such as 80'],
  testCommand: [v.nullish(v.string()), 'a command such as "npx vitest run"'],
  language: [v.nullish(v.string()), 'the name of a language'],
  history: [v.nullish(v.array(v.unknown())), 'a list'],
} as const;

export type LoopState = { [Name in keyof typeof FIELDS]: v.InferOutput<(typeof FIELDS)[Name][0]> };

function readObject(root: string): Record<string, unknown> {
  const file = path.join(root, STATE_FILE);
  if (!fs.existsSync(file))
    throw new FlipmutError(
      `${STATE_FILE} does not exist in ${root}. Create it, with testFilePaths, implFilePaths and iteration.`,
    );
  let data: unknown;
  try {
    data = readJson(file);
  } catch (error) {
    throw new FlipmutError(`${STATE_FILE} could not be read as JSON: ${messageOf(error)}`);
  }
  if (typeof data === 'object' && data !== null && !Array.isArray(data))
    return data as Record<string, unknown>;
  throw new FlipmutError(
    `${STATE_FILE} must hold an object, with testFilePaths, implFilePaths and iteration.`,
  );
}

function check(data: Record<string, unknown>): LoopState {
  const { language } = data;
  if (
    typeof language === 'string' &&
    !language.split(/\s*[/+,]\s*/).every((name) => LANGUAGES.test(name.trim()))
  )
    throw new FlipmutError(
      `"language" in ${STATE_FILE} is "${language}", but flipmut reviews only JavaScript and TypeScript, tested with Vitest or Jest.`,
    );
  const entries = Object.entries(FIELDS).map(([name, [schema, what]]) => {
    const result = v.safeParse(schema, data[name]);
    if (result.success) return [name, result.output];
    const found =
      data[name] === undefined ? 'but it is missing' : `not ${JSON.stringify(data[name])}`;
    throw new FlipmutError(`"${name}" in ${STATE_FILE} must be ${what}, ${found}.`);
  });
  return Object.fromEntries(entries) as LoopState;
}

export const readState = (root: string): LoopState => check(readObject(root));

/** Reads the file afresh, as the loop may have changed it meanwhile. Returns the way to save it. */
export function stateAfter(
  root: string,
  review: Review,
  iteration: number,
): { phase: string; save(): void } {
  const data = readObject(root);
  const { verdict } = review;
  // Rounded down, so that a score below the threshold never reads as meeting it.
  const mutationScore =
    review.mutationScore === null ? null : Math.floor(review.mutationScore * 100 + 1e-6) / 10_000;
  const entry = { iteration, verdict, mutationScore, completedAt: new Date().toISOString() };
  const history = [...(check(data).history ?? []), entry];
  const phase = PHASES[verdict];
  const text = JSON.stringify(
    { ...data, lastVerdict: verdict, mutationScore, phase, history },
    undefined,
    2,
  );
  return { phase, save: () => writeFileAtomic.sync(path.join(root, STATE_FILE), `${text}\n`) };
}
