// Takes the baseline on the fastest tier that each part of the project allows. What fails only in a
// warm worker steps down as narrowly as it can: some functions to the edit tier, or a test file to plain runs.
import fs from 'node:fs';
import { namesOf } from '../model/inputs.ts';
import { isDependencyPath, relativeTo } from '../model/paths.ts';
import type { Recording } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { plural } from '../model/spelling.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import { BadBaseline } from './bad-baseline.ts';
import { takeBaseline, type Baseline, type BaselineSettings } from './baseline.ts';
import { bisect, type AsWritten, type Attempt } from './bisect.ts';
import {
  checkPlain,
  coverPlain,
  groupsOf,
  observePlain,
  onPlainTier,
  wholeSuite,
} from './plain-baseline.ts';
import type { Pool } from './pool.ts';
import type { Slot } from './slot.ts';

const FILES_NAMED = 3;

export const someOf = (names: string[]): string =>
  names.slice(0, FILES_NAMED).join(', ') +
  (names.length > FILES_NAMED ? ` and ${names.length - FILES_NAMED} more` : '');

/** The baseline must be taken again, with this code left as it is written. */
export interface Retry {
  asWritten: AsWritten;
}

/** What the ladder needs of the engine. */
export interface LadderEngine {
  pool: Pool;
  whyNotWarm: string | undefined;
  prepareError: Error | undefined;
  laterGroups: TestFile[];
  inBaseline<T>(work: () => Promise<T>): Promise<T>;
  protect(file: TestFile, recordings: Recording[]): void;
  withTexts<T>(texts: Map<string, string>, work: (pool: Pool) => Promise<T>): Promise<T>;
  unlessInterrupted(error: unknown): undefined;
}

function plainNotice(baseline: FileBaseline, hasCoverage: boolean | undefined): string {
  const { members, stepDown, suite, project } = baseline.file;
  const who = suite ? `"${project}"` : members ? someOf(members) : 'the suite';
  const seconds = (baseline.quickestMilliseconds / 1000).toFixed(1);
  const blind =
    hasCoverage === false
      ? ' Instrumented code cannot run there, so all its tests run for each mutant, and the coverage figures leave them out.'
      : '';
  return `Plain runs for ${who}, because ${stepDown?.reason}. Each starts the test command anew, which takes up to ${seconds} s.${blind}`;
}

export async function takePlainBaseline(
  engine: LadderEngine,
  files: TestFile[],
  settings: BaselineSettings,
  baseline: Baseline,
): Promise<void> {
  const { recall, root } = settings;
  for (const wanted of groupsOf(files, root)) {
    const known = recall?.baselineOf(wanted);
    if (known === 'unrelated') continue;
    if (known) {
      baseline.files.push({ ...known, stepDown: wanted.stepDown });
      baseline.stepDowns.push(plainNotice(known, undefined));
      continue;
    }
    const check = await engine.inBaseline(() =>
      engine.pool.use([wanted], (slot) => checkPlain(slot, wanted, settings)),
    );
    baseline.flakyTests.push(...check.flakyTests);
    baseline.warnings.push(...check.warnings);
    if (check.runs.length === 0) continue;
    // A build of the instrumented sources must be undone like a mutant's.
    engine.protect(
      check.group,
      check.runs.map(({ recording }) => recording),
    );
    const covered = await engine.pool.use([wanted], (slot) => coverPlain(slot, check, settings));
    if (check.group === wanted) recall?.keepBaseline(wanted, covered.baseline);
    baseline.files.push(covered.baseline);
    baseline.stepDowns.push(plainNotice(covered.baseline, covered.hasCoverage));
  }
}

const attemptOf =
  (engine: LadderEngine, file: TestFile): Attempt =>
  (texts) =>
    engine.withTexts(texts, async (pool) => {
      const request = {
        file,
        tier: 'fresh',
        record: 'tests',
        skipWaits: false,
        afterMutants: true,
      } as const;
      const outcome = await pool
        .use([file], (slot) => slot.run(request))
        .catch(engine.unlessInterrupted);
      if (outcome?.kind !== 'finished') return { passes: false, modules: [] };
      const modules = namesOf('module', outcome.inputs ?? []).filter(
        (module) => !isDependencyPath(module) && fs.existsSync(module),
      );
      return { passes: outcome.failures.length === 0 && outcome.testsRun > 0, modules };
    });

/** `mayBisect` is false once doing so has not been enough. */
export async function climbDown(
  engine: LadderEngine,
  testFiles: TestFile[],
  settings: BaselineSettings,
  mayBisect: boolean,
): Promise<Baseline | Retry> {
  const { pool } = engine;
  const { root, sources, recall } = settings;
  const reasonFor = (file: TestFile): string | undefined =>
    file.stepDown?.reason ?? file.needsPlain ?? engine.whyNotWarm ?? recall?.whyPlain(file);
  const plain = testFiles.flatMap((file) => {
    const reason = reasonFor(file);
    return reason ? onPlainTier({ openError: engine.prepareError, ...file }, reason) : [];
  });
  const warm = testFiles.filter((file) => !reasonFor(file));
  const passes = async (slot: Slot, group: TestFile, times: number): Promise<boolean> =>
    (await observePlain(slot, group, times)).every(({ failures }) => failures.length === 0);
  let suitePasses: Promise<boolean> | undefined;
  const passesPlainly = async (slot: Slot, file: TestFile, times: number): Promise<boolean> => {
    if (await passes(slot, groupsOf([file], root)[0]!, times)) return true;
    if (testFiles.length === 1 || times > 1 || settings.checksEveryFile) return false;
    const reason = `${relativeTo(root, file.path)} passes only together with other test files`;
    if (!(await (suitePasses ??= passes(slot, wholeSuite(root, reason), 1)))) return false;
    whole ??= wholeSuite(root, reason);
    return true;
  };
  let whole: TestFile | undefined;
  const baseline = await engine.inBaseline(() =>
    takeBaseline(pool, warm, { ...settings, passesPlainly }),
  );

  const asOneSuite = async (suite: TestFile): Promise<Baseline> => {
    const plainOnly = { ...baseline, files: [], stepDowns: [] };
    await takePlainBaseline(engine, [suite], settings, plainOnly);
    return plainOnly;
  };
  if (whole) return asOneSuite(whole);

  const asWritten: AsWritten = new Map();
  for (const { file, reason, canBisect, openError } of baseline.suspects) {
    // What has been found for one file may well be all that the next one needs.
    if (asWritten.size > 0 && canBisect) {
      const texts = [...asWritten].map(([module, regions]): [string, string] => {
        const source = sources.find((each) => each.file === relativeTo(root, module));
        return [module, source?.codeWithout(regions) ?? fs.readFileSync(module, 'utf8')];
      });
      if ((await attemptOf(engine, file)(new Map(texts))).passes) continue;
    }
    const textOf = (module: string): string => fs.readFileSync(module, 'utf8');
    const found =
      canBisect && mayBisect
        ? await bisect(root, sources, textOf, attemptOf(engine, file))
        : undefined;
    for (const [module, regions] of found ?? [])
      asWritten.set(module, [...(asWritten.get(module) ?? []), ...regions]);
    if (found) continue;
    plain.push(onPlainTier({ ...file, openError }, reason));
    if (canBisect) recall?.keepWhyPlain(file, reason);
  }
  if (asWritten.size > 0) return { asWritten };

  await takePlainBaseline(engine, plain, settings, baseline);
  try {
    // A run of the whole suite has the later ones in it.
    if (testFiles[0]?.path !== root)
      await takePlainBaseline(engine, engine.laterGroups, settings, baseline);
  } catch (error) {
    if (!(error instanceof BadBaseline)) throw error;
    return asOneSuite(wholeSuite(root, 'a suite of the test script passes only after another'));
  }
  for (let left = testFiles.length - warm.length; left > 0; left--) settings.onFileDone();
  const fresh = settings.isolate
    ? []
    : baseline.files.filter(({ stepDown }) => stepDown?.tier === 'fresh');
  if (fresh.length > 0) {
    const names = someOf(fresh.map(({ file }) => relativeTo(root, file.path)));
    baseline.stepDowns.push(
      `A fresh environment for each run of ${names}, because ${fresh[0]!.stepDown?.reason}. That is slower; --profile lists the ${plural(fresh.length, 'file')}.`,
    );
  }
  return baseline;
}
