// Checks a report against the plain verdict. Nothing here comes from the engine: a mutant is one
// edit written into a copy, and the verdict is the exit code of the project's own command there.
import fs from 'node:fs';
import path from 'node:path';
import { ExitCode, FlipmutError } from '../model/errors.ts';
import { memoized } from '../model/memoized.ts';
import { applyEdit } from '../model/mutant.ts';
import type { JudgedMutant, ReportedRun } from '../model/result.ts';
import { isDetected } from '../model/verdict.ts';
import { Lines } from '../analysis/text.ts';
import type { PlainRun } from '../execute/plain-run.ts';
import { ALL_FILES } from '../model/test-file.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface Check {
  mutant: JudgedMutant;
  plain: PlainRun['result'];
  agrees: boolean;
}

export interface VerifySettings {
  concurrency: number;
  timeout: number;
  onCheck(check: Check): void;
}

function editedSource(source: string, { location, replacement }: JudgedMutant): string {
  const lines = new Lines(source);
  return applyEdit(source, {
    start: lines.offsetAt(location.start),
    end: lines.offsetAt(location.end),
    text: replacement,
  });
}

export async function verify(
  workspace: Workspace,
  saved: ReportedRun,
  mutants: JudgedMutant[],
  settings: VerifySettings,
): Promise<Check[]> {
  const { root, signal } = workspace;
  const sources = new Map(saved.files.map(({ file, source }) => [file, source]));
  for (const file of new Set(mutants.map((mutant) => mutant.file))) {
    const absolute = path.join(root, file);
    if (fs.existsSync(absolute) && fs.readFileSync(absolute, 'utf8') === sources.get(file))
      continue;
    throw new FlipmutError(
      `${file} has changed since the report was made. Run flipmut again first.`,
    );
  }

  const suite = await workspace.plainSuite(saved.invocation);
  const unmutated = await suite.runUnmutated();
  if (signal.aborted) return [];
  if (unmutated.result !== 'passed') {
    throw new FlipmutError(
      `The suite fails without any mutant, so nothing can be verified.\n\n${unmutated.output.trim()}`,
      ExitCode.badBaseline,
    );
  }
  const limitMilliseconds =
    2 * settings.concurrency * unmutated.milliseconds + 1000 * settings.timeout;

  const passesAlone = memoized(
    async (file) => (await suite.runUnmutated({ only: { files: [file] } })).result === 'passed',
  );
  const checks: Check[] = [];
  const pending = mutants.values();
  const work = async (): Promise<void> => {
    for (const mutant of pending) {
      const text = editedSource(sources.get(mutant.file)!, mutant);
      const request = { texts: { [path.join(root, mutant.file)]: text }, limitMilliseconds };
      // One failing file fails the suite, so the file named as the killer is tried alone first.
      const killer = saved.tests.find(({ id }) => id === mutant.killedBy?.[0])?.file ?? ALL_FILES;
      const alone =
        killer !== ALL_FILES &&
        (await passesAlone(killer)) &&
        (await suite.runMutated({ ...request, only: { files: [killer] } }));
      const run = alone && alone.result !== 'passed' ? alone : await suite.runMutated(request);
      if (signal.aborted) return;
      const check = {
        mutant,
        plain: run.result,
        agrees: isDetected(mutant.status) === (run.result !== 'passed'),
      };
      checks.push(check);
      settings.onCheck(check);
    }
  };
  await Promise.all(Array.from({ length: settings.concurrency }, work));
  return checks;
}
