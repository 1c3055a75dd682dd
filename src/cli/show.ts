import { publicPartOf } from '../workspace/result-builder.ts';
import { StoreFile } from '../store/store.ts';
import { FlipmutError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { JudgedMutant, ReportedRun, Test } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { isDetected, type RunNote } from '../model/verdict.ts';
import { colors, mutantDiffLines, inert, placeOf, testTitle } from '../report/terminal.ts';
import { severityBadge } from '../report/text-findings.ts';
import { newFirst } from '../report/novelty.ts';
import { explanationOf, extendSentence, mutantLister } from '../report/wording.ts';
import { findRoot } from '../config/project.ts';
import type { Arguments } from './arguments.ts';
import { toggle } from '../config/options.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { readRunNotes } from '../store/run-notes.ts';
import { defineCommand, findById, inWorkspace, lastRunOf, json, printJson } from './command.ts';
import { mutantById } from './list.ts';
import { PLACE, placeFrom, requireStanding, standingOf } from './standing.ts';

const TESTS_SHOWN = 20;
const MUTANTS_SHOWN = 8;
const RUNS_SHOWN = 8;

const runLine = ({ file, tier, tests, mutant, outcome }: RunNote): string =>
  `  ${inert(file)}: ${tier}, ${tests === undefined ? 'all tests' : plural(tests, 'test')}, mutant ${mutant}: ${outcome}`;

/** A mutant that is in scope now, but not in the last report. */
function findUnjudged(sources: InstrumentedFile[], id: string): ShownMutant {
  const { mutant, file } = mutantById(sources, id);
  const status = mutant.ignored ? 'Ignored' : 'Pending';
  const statusReason = mutant.ignored ?? 'It has not been run yet';
  return {
    mutant: { ...publicPartOf(mutant), status, statusReason, coveredBy: [], static: false },
    source: file.source,
  };
}

const explanationLines = (finding: Finding, run: ReportedRun): string[] => [
  `${severityBadge(finding.severity)} ${explanationOf(finding).join(' ')} [${finding.id}]`,
  ...mutantLister(run)(finding, MUTANTS_SHOWN),
  `${extendSentence(finding)}. Replay: ${inert(finding.replay)}`,
];

/** A mutant, and the last run or the standing report that has it. */
interface ShownMutant {
  mutant: JudgedMutant;
  source: string;
  run?: ReportedRun;
}

const subjectsIn = (run: ReportedRun | undefined): (ShownMutant & { id: string })[] =>
  run?.files.flatMap(({ source, mutants }) =>
    mutants.map((mutant) => ({ id: mutant.id, mutant, source, run })),
  ) ?? [];

/** Prefers the last report, where the id was probably read, unless edits or marks came since. */
async function subjectById(args: Arguments, id: string): Promise<ShownMutant> {
  return inWorkspace(args, async (workspace) => {
    const last = findById(subjectsIn((await lastRunOf(workspace)).saved), id);
    const standing = findById(subjectsIn((await standingOf(args))?.result), last?.id ?? id);
    if (!last || last.mutant.status === 'Pending')
      return standing ?? last ?? findUnjudged((await workspace.list()).sources, id);
    if (standing?.mutant.status !== last.mutant.status) return last;
    const { outOfDate, wontFix } = standing.mutant;
    return outOfDate || wontFix !== last.mutant.wontFix ? standing : last;
  });
}

/** The mutants that start at a place, or else those around it, the worst finding's first. */
async function subjectsAt(args: Arguments, word: string): Promise<ShownMutant[]> {
  const { result } = await requireStanding(args);
  const isThere = placeFrom(result.root, word);
  const around = subjectsIn(result).filter(({ mutant }) => isThere(mutant));
  const starting = around.filter(({ mutant: { file, location } }) =>
    isThere({ file, location: { ...location, end: location.start } }),
  );
  const order = newFirst(result).flatMap(({ mutants }) => mutants);
  const rankOf = ({ mutant: { id, status } }: ShownMutant): number =>
    order.includes(id) ? order.indexOf(id) : order.length + Number(status === 'Pending');
  return (starting.length > 0 ? starting : around).toSorted((a, b) => rankOf(a) - rankOf(b));
}

const headingOf = (root: string, { mutant, source }: ShownMutant): string[] => [
  `${colors.bold(mutant.status)} ${placeOf(root, mutant)} ${colors.dim(`${mutant.operator} (${mutant.category}) ${mutant.id}`)}`,
  ...mutantDiffLines(mutant, source).map((line) => `  ${line}`),
];

export const command = defineCommand({
  flags: { runs: toggle('List every run that led to the verdict'), json },
  async run(args) {
    const [word, extra] = args.words;
    if (!word || extra)
      throw new FlipmutError(
        'Give one mutant\'s id or line, as in "flipmut show 3fa9c2" or "flipmut show src/cart.ts:12".',
      );
    const root = findRoot(process.cwd());
    const isPlace = PLACE.test(word);
    const [subject, ...others] = isPlace
      ? await subjectsAt(args, word)
      : [await subjectById(args, word)];
    if (!subject)
      throw new FlipmutError(
        `No mutant is known at ${word}. "flipmut list FILE" shows a file's mutants.`,
      );
    const { mutant, run } = subject;
    const testsOf = (ids: string[] = []): Test[] =>
      ids.flatMap((id) => run?.tests.find((test) => test.id === id) ?? []);
    const [killers, covering] = [testsOf(mutant.killedBy), testsOf(mutant.coveredBy)];
    const findings = [...(run?.findings ?? []), ...(run?.wontFix ?? [])];
    const finding = findings.find(({ mutants }) => mutants.includes(mutant.id));
    const since = new StoreFile(root).read().mutants[mutant.id]?.since;
    const runs = readRunNotes(root)[mutant.id] ?? [];
    if (args.flags.json) {
      const tests = [...new Set([...killers, ...covering])];
      const alsoThere = isPlace ? others.map((other) => other.mutant) : undefined;
      return printJson({ ...mutant, tests, finding, since, runs, others: alsoThere });
    }
    const shown = args.flags.runs ? runs : runs.slice(-RUNS_SHOWN);
    const lines = [
      ...headingOf(root, subject),
      ...(mutant.outOfDate ? ['Out of date: its code or tests have changed since.'] : []),
      ...(mutant.statusReason?.split('\n').map(inert) ?? []),
      ...(finding && run ? explanationLines(finding, run) : []),
      ...(since
        ? [`${isDetected(mutant.status) ? 'Detected' : 'Undetected'} since ${since.slice(0, 10)}.`]
        : []),
      ...killers.map((test) => `Detected by ${testTitle(test)}`),
      ...(covering.length > 0 ? [`Reached by ${plural(covering.length, 'test')}:`] : []),
      ...covering.slice(0, TESTS_SHOWN).map((test) => `  ${testTitle(test)}`),
      ...(covering.length > TESTS_SHOWN ? ['  … --json lists them all'] : []),
      ...(mutant.static ? ['Reached while the tests load.'] : []),
      ...(runs.length > 0 ? ['Runs that led to the verdict:'] : []),
      ...(shown.length < runs.length ? ['  … --runs lists them all'] : []),
      ...shown.map(runLine),
      ...(others.length > 0 ? ['', `${plural(others.length, 'more mutant')} there:`] : []),
      ...others.flatMap((other) => headingOf(root, other)),
    ];
    console.log(lines.join('\n'));
  },
});
