import { publicPartOf } from '../workspace/result-builder.ts';
import { StoreFile } from '../store/store.ts';
import { FlipmutError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { JudgedMutant, Test } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { isDetected, type RunNote } from '../model/verdict.ts';
import { colors, mutantDiffLines, inert, placeOf, testTitle } from '../report/terminal.ts';
import { explanationOf, severityBadge } from '../report/text-findings.ts';
import { toggle } from '../config/options.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { readRunNotes } from '../store/run-notes.ts';
import { findById, inWorkspace, lastRunOf, json, printJson, type Command } from './command.ts';
import { mutantById } from './list.ts';

const TESTS_SHOWN = 20;
const MUTANTS_SHOWN = 8;
const RUNS_SHOWN = 8;

const runLine = ({ file, tier, tests, mutant, outcome }: RunNote): string =>
  `  ${inert(file)}: ${tier}, ${tests === undefined ? 'all tests' : plural(tests, 'test')}, mutant ${mutant}: ${outcome}`;

/** A mutant that is in scope now, but not in the last report. */
function findUnjudged(
  sources: InstrumentedFile[],
  id: string,
): { mutant: JudgedMutant; source: string } {
  const { mutant: found, file } = mutantById(sources, id);
  const verdict = {
    status: found.ignored ? 'Ignored' : 'Pending',
    statusReason: found.ignored ?? 'It has not been run yet',
  } as const;
  return {
    mutant: { ...publicPartOf(found), ...verdict, coveredBy: [], static: false },
    source: file.source,
  };
}

function explanationLines(finding: Finding, id: string): string[] {
  const others = finding.mutants.filter((other) => other !== id);
  return [
    `${severityBadge(finding.severity)} ${explanationOf(finding).join(' ')}`,
    ...(others.length > 0
      ? [
          `The same gap: ${others.slice(0, MUTANTS_SHOWN).join(' ')}${others.length > MUTANTS_SHOWN ? ' …' : ''}`,
        ]
      : []),
    `Replay: ${inert(finding.replay)}`,
  ];
}

export const command: Command = {
  flags: { runs: toggle('List every run that led to the verdict'), json },
  async run(args) {
    const [id, extra] = args.words;
    if (!id || extra)
      throw new FlipmutError(
        'Give one mutant\'s id, as in "flipmut show 3fa9c2". "flipmut list" shows the ids.',
      );
    const { root, saved, mutant, source } = await inWorkspace(args, async (workspace) => {
      const last = await lastRunOf(workspace);
      const judged = last.saved && findById(last.saved.mutants, id);
      return judged
        ? { ...last, mutant: judged, source: last.saved!.sources.get(judged.file)! }
        : { ...last, ...findUnjudged((await workspace.list()).sources, id) };
    });
    const runs = readRunNotes(root)[mutant.id] ?? [];
    const testsOf = (ids: string[] = []): Test[] =>
      ids.flatMap((test) => saved?.tests.get(test) ?? []);
    const [killers, covering] = [testsOf(mutant.killedBy), testsOf(mutant.coveredBy)];
    const finding = saved?.run.findings.find(({ mutants }) => mutants.includes(mutant.id));
    const since = new StoreFile(root).read().mutants[mutant.id]?.since;
    if (args.flags['json']) {
      printJson({
        ...mutant,
        tests: [...new Set([...killers, ...covering])],
        finding,
        since,
        runs,
      });
      return 0;
    }
    const shown = args.flags['runs'] ? runs : runs.slice(-RUNS_SHOWN);
    const lines = [
      `${colors.bold(mutant.status)} ${placeOf(root, mutant)} ${colors.dim(`${mutant.operator} (${mutant.category}) ${mutant.id}`)}`,
      ...mutantDiffLines(mutant, source).map((line) => `  ${line}`),
      ...(mutant.statusReason?.split('\n').map(inert) ?? []),
      ...(finding ? explanationLines(finding, mutant.id) : []),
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
    ];
    console.log(lines.join('\n'));
    return 0;
  },
};
