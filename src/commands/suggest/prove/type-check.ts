// Checks drafts with the project's own compiler and config, in the folder that they are for.
import path from 'node:path';
import { isTypeScript } from '../../../analysis/parse.ts';
import { applyEdits } from '../../../analysis/text.ts';
import { FlipmutError } from '../../../model/errors.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { isWithin, relativeTo } from '../../../model/paths.ts';
import { askTypeScript, hasTypeScript } from '../../../typecheck/ask.ts';
import { describeProblem, type TypeProblem } from '../../../typecheck/program.ts';
import { nearestConfig } from '../../../typecheck/projects.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Suite } from '../scenario/suite.ts';
import type { Draft } from '../write/drafts.ts';
import { editsOf } from '../write/test-file.ts';

/** The project does not declare the runner's globals for this folder, which is no fault of a test. */
const UNDECLARED_RUNNER =
  /Cannot find name '(?:it|test|describe|expect|vi|jest|setTimeout|console)'/;

const kindOf = ({ code, message }: TypeProblem): string =>
  `${code} ${message.split(' on type ')[0]}`;

/** A file's text with drafts in it. Checking a whole file takes time, so they share it. */
function copyOf({ name, module: { source } }: Suite, drafts: Draft[]) {
  const edits = editsOf(source, drafts).toSorted((a, b) => a.start - b.start);
  const draftAt = (offset: number): Draft | undefined => {
    for (const edit of edits) {
      if (offset < edit.start + edit.text.length)
        return drafts.find((it) => offset >= edit.start && it.edits.includes(edit));
      offset -= edit.text.length - (edit.end - edit.start);
    }
    return undefined;
  };
  return { name, text: applyEdits(source, edits), draftAt };
}

/** The first error of each draft that has one. Where no check can be made, `warnings` gets why. */
export async function typeErrorsIn(
  { root, signal }: Workspace,
  all: Draft[],
  warnings: Set<string>,
): Promise<Map<Draft, string>> {
  const errors = new Map<Draft, string>();
  const typed = all.filter(({ file }) => isTypeScript(file) && hasTypeScript(root));
  for (const [config, drafts] of groupedBy(typed, (it) =>
    nearestConfig(path.join(root, it.file)),
  )) {
    if (!config || !isWithin(root, config)) continue;
    const copies = [...groupedBy(drafts, ({ suite }) => suite)].map((it) => copyOf(...it));
    const texts = copies.map(({ name, text }, index): [string, string] => {
      const { dir, ext } = path.parse(path.join(root, name));
      return [path.join(dir, `flipmut-${index}${ext}`), `${text}\nexport {};\n`];
    });
    const answers = await askTypeScript(root, { config, texts }, signal).catch((error: unknown) => {
      if (!(error instanceof FlipmutError)) throw error;
      warnings.add(
        `The proposals were not type-checked with ${relativeTo(root, config)}. ${error.message}`,
      );
    });
    for (const [index, { draftAt }] of copies.entries()) {
      const problems = answers?.[index] ?? [];
      // What the file's own tests get wrong already, such as a matcher without types, is no draft's fault.
      const old = problems.filter(({ start }) => !draftAt(start)).map(kindOf);
      for (const problem of problems.toReversed()) {
        const draft = !old.includes(kindOf(problem)) && draftAt(problem.start);
        if (draft && !UNDECLARED_RUNNER.test(problem.message))
          errors.set(draft, describeProblem(problem));
      }
    }
  }
  return errors;
}
