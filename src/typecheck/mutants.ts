// Which mutants the project's TypeScript rejects.
import fs from 'node:fs';
import path from 'node:path';
import { digestOf } from '../analysis/digest.ts';
import { isFile } from '../analysis/files.ts';
import { writtenName } from '../analysis/nodes.ts';
import { Lines } from '../analysis/text.ts';
import { groupedBy } from '../model/grouped-by.ts';
import { memoized } from '../model/memoized.ts';
import type { Edit } from '../model/mutant.ts';
import { isDependencyPath, relativeTo } from '../model/paths.ts';
import { EditedProgram, type CheckedEdit } from './edited-program.ts';
import { describeProblem, type Compiler, type Overlay, type TypeProgram } from './program.ts';
import { nearestConfig, withReferences } from './projects.ts';
import { sift } from './sift.ts';
import { placerFor } from './units.ts';

/** By an edit's key, the error that it causes, or an empty text for none. */
export type Answers = Record<string, string>;
/** By config, the answers that hold while its program's digest stays the same. */
export type KnownAnswers = Record<string, { digest: string; answers: Answers }>;

export interface MutantsQuestion {
  root: string;
  /** Used in place of the `tsconfig.json` nearest to each file. */
  config?: string;
  files: { file: string; source: string; edits: Edit[] }[];
  known: KnownAnswers;
  /** Changes with every config and manifest. */
  setupDigest: string;
  /** Mutants that are not decided by this time get no answer. */
  deadline?: number;
  /** Leaves without an answer the mutants that only another file could reject. */
  ownFilesOnly?: boolean;
}

export interface MutantsAnswer {
  byConfig: KnownAnswers;
  /** The files that are part of no program. */
  unchecked: string[];
  warnings: string[];
}

export const keyOfEdit = (file: string, { start, end, text }: Edit): string =>
  digestOf(JSON.stringify([file, start, end, text]));

class OutOfTime extends Error {}

/** Compilers differ in whether a byte order mark counts. Its stand-in keeps all offsets. */
const withoutMark = (source: string): string =>
  source.replace(/^\uFEFF#!/, '// ').replace(/^\uFEFF/, ' ');

function answerIn(
  program: TypeProgram,
  sources: Overlay,
  { root, files, deadline = Infinity, ownFilesOnly }: MutantsQuestion,
  answers: Answers,
  checkpoint: () => void,
): void {
  const suspects = files.flatMap(({ file, source, edits }) => {
    const open = edits.filter((edit) => !(keyOfEdit(file, edit) in answers));
    if (open.length === 0) return [];
    const place = placerFor(file, source);
    return open.map((edit): CheckedEdit => ({
      key: keyOfEdit(file, edit),
      file: path.join(root, file),
      edit,
      ...place(edit),
    }));
  });
  if (suspects.length === 0) return;
  const textOf = memoized(
    (file: string) => sources.get(file) ?? withoutMark(fs.readFileSync(file, 'utf8')),
  );
  const others = program.files.filter(
    (file) => !isDependencyPath(file) && isFile(file) && !file.endsWith('.json'),
  );
  try {
    sift(
      {
        program: new EditedProgram(program, sources, suspects, others),
        ownFilesOnly,
        othersFor(group) {
          const names = group
            .flatMap(({ unit }) => unit?.names ?? [])
            .flatMap((it) => writtenName(it) ?? []);
          const likely = others.filter((file) => names.some((name) => textOf(file).includes(name)));
          return [...new Set([...likely, ...others])];
        },
        decide({ key }, error) {
          const line = error && new Lines(textOf(error.file)).positionAt(error.start).line;
          answers[key] = error
            ? `${relativeTo(root, error.file)}:${line}: ${describeProblem(error)}`
            : '';
        },
        checkpoint() {
          checkpoint();
          if (Date.now() > deadline) throw new OutOfTime();
        },
      },
      suspects,
    );
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
  }
}

/** `checkpoint` is called between checks. */
export function checkMutants(
  compiler: Compiler,
  question: MutantsQuestion,
  checkpoint = (): void => {},
): MutantsAnswer {
  const { root, known, setupDigest } = question;
  const answer: MutantsAnswer = { byConfig: {}, unchecked: [], warnings: [] };
  const pathOf = ({ file }: { file: string }): string => path.join(root, file);
  const byNearest = groupedBy(
    question.files,
    (file) => question.config ?? nearestConfig(pathOf(file)),
  );
  for (const [nearest, near] of byNearest) {
    let left = [...near];
    for (const config of nearest ? withReferences(nearest) : []) {
      if (left.length === 0) break;
      const sources = new Map(left.map((file) => [pathOf(file), withoutMark(file.source)]));
      const program = compiler.open(config, sources);
      try {
        const members = new Set(program.files);
        const files = left.filter((file) => members.has(pathOf(file)));
        left = left.filter((file) => !members.has(pathOf(file)));
        if (files.length === 0) continue;
        const name = relativeTo(root, config);
        if (program.configError) answer.warnings.push(`${name}: ${program.configError}`);
        const texts = program.files.toSorted().map((file) => {
          const text =
            sources.get(file) ?? (isFile(file) ? withoutMark(fs.readFileSync(file, 'utf8')) : '');
          return [relativeTo(root, file), digestOf(text)];
        });
        const digest = digestOf(JSON.stringify([compiler.version, setupDigest, texts]));
        const earlier = answer.byConfig[name] ?? known[name];
        const answers = earlier?.digest === digest ? { ...earlier.answers } : {};
        answerIn(program, sources, { ...question, files }, answers, checkpoint);
        answer.byConfig[name] = { digest, answers };
      } finally {
        program.close();
      }
    }
    answer.unchecked.push(...left.map(({ file }) => file));
  }
  return answer;
}
