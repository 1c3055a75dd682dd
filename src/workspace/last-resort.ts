// A run that measured nothing goes to a colder tier, and only if that measures nothing is it an error.
import { BadBaseline } from '../execute/bad-baseline.ts';
import type { Baseline } from '../execute/baseline.ts';
import { takePlainBaseline } from '../execute/ladder.ts';
import { wholeSuite } from '../execute/plain-baseline.ts';
import { Scheduler, type Decision } from '../execute/scheduler.ts';
import type { PlacedMutant } from '../model/mutant.ts';
import type { TestFile } from '../model/test-file.ts';
import { plural } from '../model/spelling.ts';
import { ReachIndex } from '../verdict/reach.ts';
import type { JudgingContext } from './judging.ts';

/** Judges in plain runs the mutants that warm workers could not. */
export async function judgePlainly(
  { session, engine, baseline, baselineSettings, reach }: JudgingContext,
  decisions: Map<PlacedMutant, Decision>,
  onDecision: (mutant: PlacedMutant, decision: Decision) => void,
): Promise<void> {
  const open = [...decisions].filter(
    ([, { verdict, unmeasuredIn }]) => verdict.status === 'RuntimeError' && unmeasuredIn,
  );
  if (open.length === 0) return;
  const { root } = session.runner;
  const why = open[0]![1].verdict.statusReason!;
  const needsPlain = `warm workers could not judge ${plural(open.length, 'mutant')} (${why.split(':')[0]})`;
  const mutants = open.map(([mutant]) => mutant);
  const files = [...new Set(open.flatMap(([, { unmeasuredIn }]) => unmeasuredIn!))];
  const choices: TestFile[][] = [
    // Which test files load a source past the instrumenter is not known.
    ...(mutants.some(reach.isBypassed) ? [] : [files.map((file) => ({ ...file, needsPlain }))]),
    // Those files may pass only after others.
    [wholeSuite(root, needsPlain)],
  ];
  const settings = {
    ...baselineSettings,
    recall: undefined,
    flaky: 'stop',
    failing: 'stop',
  } as const;
  await engine.pool.retireWorkers();
  for (const choice of choices) {
    const plain: Baseline = {
      files: [],
      flakyTests: [],
      warnings: [],
      stepDowns: [],
      suspects: [],
    };
    try {
      await takePlainBaseline(engine, choice, settings, plain);
    } catch (error) {
      if (error instanceof BadBaseline) continue;
      throw error;
    }
    baseline.warnings.push(...plain.stepDowns);
    const scheduler = new Scheduler(engine.pool, new ReachIndex(root, plain.files, mutants), {
      root,
      timeoutSeconds: session.settings.timeout,
    });
    return scheduler.judgeAll(mutants, (mutant, { verdict, runs }) => {
      const earlier = decisions.get(mutant)!;
      const isMissed = verdict.status === 'NoCoverage' && reach.isReached(mutant);
      // The ids of the tests are those of the warm baseline.
      const own = isMissed ? earlier.verdict : { ...verdict, killedBy: undefined };
      onDecision(mutant, { verdict: own, runs: [...earlier.runs, ...runs] });
    });
  }
}
