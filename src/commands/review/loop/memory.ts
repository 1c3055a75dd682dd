// What earlier iterations found, kept to notice a loop that is stuck or that lowers its own bar.
import { hash } from 'node:crypto';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../../../config/config-file.ts';
import { isFailure, type Review } from '../model.ts';
import { StoredQuestions } from './open-questions.ts';
import { StoredTests } from './remembered-tests.ts';

const MEMORY_FILE = '.tdd-working/reviewer/memory.json';
const FORMAT_VERSION = 1;
const STALEMATE_ITERATIONS = 3;
const WORST_FIRST = ['WEAK_CODE', 'WEAK_TESTS', 'ALL_PASS'] as const;

const PastReview = v.object({
  iteration: v.number(),
  verdict: v.picklist(WORST_FIRST),
  findings: v.array(v.string()),
  assertions: v.object({ total: v.number(), exact: v.number() }),
});
type PastReview = v.InferOutput<typeof PastReview>;
const Memory = v.object({
  version: v.literal(FORMAT_VERSION),
  reviews: v.array(PastReview),
  tests: v.optional(StoredTests),
  questions: v.optional(StoredQuestions),
});
type Memory = v.InferOutput<typeof Memory>;

/** A file that is missing, damaged or newer counts as empty, and so does one of an earlier loop. */
export function recall(root: string, iteration: number): Omit<Memory, 'version'> {
  try {
    const memory = v.parse(Memory, readJson(path.join(root, MEMORY_FILE)));
    // A lower number means that a new loop has begun.
    return (memory.reviews.at(-1)?.iteration ?? 0) > iteration ? { reviews: [] } : memory;
  } catch {
    return { reviews: [] };
  }
}

/** Without line numbers and error texts, which change while the problem stays. */
function entryOf({ verdict, findings, assertions }: Review, iteration: number): PastReview {
  const failures = findings.filter(isFailure);
  const prints = failures
    .filter(({ step }) => step === failures[0]!.step)
    .map(({ step, pattern, file, subject, reason, code }) => {
      const what = subject ?? (step === 'failures' ? reason : `${reason} ${code}`);
      return hash('sha1', `${pattern} ${file} ${what.replace(/:\d+|\blines? \d+|\s+/g, '')}`).slice(
        0,
        12,
      );
    });
  return { iteration, verdict, findings: prints.toSorted(), assertions };
}

function stalemate(reviews: PastReview[]): string[] {
  const last = reviews.at(-1)!;
  const count =
    reviews.length -
    1 -
    reviews.findLastIndex(({ findings }) => findings.join() !== last.findings.join());
  return last.findings.length > 0 && count >= STALEMATE_ITERATIONS
    ? [
        `Stalemate: the same findings have come back for ${count} iterations. A person should look at them and at the requirement.`,
      ]
    : [];
}

function collusion(before: PastReview | undefined, now: PastReview): string[] {
  if (!before || WORST_FIRST.indexOf(now.verdict) <= WORST_FIRST.indexOf(before.verdict)) return [];
  const kind = (['total', 'exact'] as const).find(
    (each) => now.assertions[each] < before.assertions[each],
  );
  if (!kind) return [];
  const what = kind === 'exact' ? 'assertions on exact values' : 'assertions';
  return [
    `Possible collusion: the verdict went from ${before.verdict} to ${now.verdict} while ${what} dropped from ${before.assertions[kind]} to ${now.assertions[kind]}. Check that the tests still hold the code to the requirement.`,
  ];
}

export function remember(
  root: string,
  review: Review,
  iteration: number,
  kept: Pick<Memory, 'tests' | 'questions'> = {},
): { warnings: string[]; save(): void } {
  const earlier = recall(root, iteration).reviews;
  const now = entryOf(review, iteration);
  const reviews = [...earlier.filter((entry) => entry.iteration !== iteration), now];
  return {
    warnings: [...stalemate(reviews), ...collusion(earlier.at(-1), now)],
    save: () =>
      writeFileAtomic.sync(
        path.join(root, MEMORY_FILE),
        `${JSON.stringify({ version: FORMAT_VERSION, reviews, ...kept })}\n`,
      ),
  };
}
