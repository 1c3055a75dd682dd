// Tells whether some tests use the script's build, by running them once with its outputs broken.
import type { PlainCommand, PlainSelection } from '../model/plugin.ts';
import { brokenText } from './source-texts.ts';

/** Broken outputs may make tests wait for good. Beside a slower run, a build costs little. */
const LIMIT_MILLISECONDS = 120_000;

type Selection = PlainSelection | undefined;

/** Whether the tests pass with these texts, within the limit and without a build. */
type Attempt = (texts: Record<string, string>, limitMilliseconds: number) => Promise<boolean>;

function covers(wide: Selection, narrow: Selection): boolean {
  if (!wide || !narrow || wide.project !== narrow.project) return !wide;
  const isPart = narrow.files.length > 0 && narrow.files.every((it) => wide.files.includes(it));
  return isPart || wide.files.length === 0;
}

/** The answers hold until the project's files change. */
export class BuildUse {
  readonly #answers = new Map<Selection, Promise<boolean>>();

  async isUsed({ before }: PlainCommand, only: Selection, attempt: Attempt): Promise<boolean> {
    const build = before?.find(({ isBuild }) => isBuild);
    if (!build?.outputs) return build !== undefined;
    for (const [asked, answer] of this.#answers) if (covers(asked, only)) return answer;
    const broken = Object.fromEntries(build.outputs().map((file) => [file, brokenText(file)]));
    // A run that cannot be made shows nothing, and the next one reports the cause.
    const answer = attempt(broken, LIMIT_MILLISECONDS).then(
      (passes) => !passes,
      () => true,
    );
    this.#answers.set(only, answer);
    return answer;
  }
}
