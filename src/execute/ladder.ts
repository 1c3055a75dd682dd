// Takes the baseline on the fastest tier that each part of the project allows. What fails only there
// steps down as narrowly as it can: some functions to the edit tier, or a test file to reruns or plain runs.
import fs from 'node:fs';
import { namesOf } from '../model/inputs.ts';
import { isDependencyPath, relativeTo } from '../model/paths.ts';
import type { Recording } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { plural } from '../model/spelling.ts';
import type { FileBaseline } from '../verdict/calibration.ts';
import { takeBaseline, type Baseline, type BaselineSettings, type Suspect } from './baseline.ts';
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
import { RerunWorker, type RerunSettings } from './rerun-worker.ts';
import type { Slot } from './slot.ts';
import { WorkerUnusable } from './worker.ts';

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
  reruns: RerunSettings;
  whyNotWarm: string | undefined;
  prepareError: Error | undefined;
  inBaseline<T>(work: () => Promise<T>): Promise<T>;
  protect(file: TestFile, recordings: Recording[]): void;
  withTexts<T>(texts: Map<string, string>, work: (pool: Pool) => Promise<T>): Promise<T>;
  unlessInterrupted(error: unknown): undefined;
}

function plainNotice(baseline: FileBaseline, hasCoverage: boolean | undefined): string {
  const { members, stepDown, project } = baseline.file;
  const who = members ? someOf(members) : project ? `"${project}"` : 'the suite';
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
      baseline.files.push(known);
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

/** What must be left as it is written for the suspects to pass, and the suspects that it does not help. */
async function bisectAll(
  engine: LadderEngine,
  suspects: Suspect[],
  { root, sources }: BaselineSettings,
): Promise<Retry & { rest: Suspect[] }> {
  const asWritten: AsWritten = new Map();
  const rest: Suspect[] = [];
  const textOf = (module: string): string => fs.readFileSync(module, 'utf8');
  for (const suspect of suspects) {
    const attempt = attemptOf(engine, suspect.file);
    // What has been found for one file may well be all that the next one needs.
    const texts = [...asWritten].map(([module, regions]): [string, string] => {
      const source = sources.find((each) => each.file === relativeTo(root, module));
      return [module, source?.codeWithout(regions) ?? textOf(module)];
    });
    if (suspect.kind === 'fails' && texts.length > 0 && (await attempt(new Map(texts))).passes)
      continue;
    const found = suspect.kind === 'fails' && (await bisect(root, sources, textOf, attempt));
    if (!found) rest.push(suspect);
    for (const [module, regions] of found || [])
      asWritten.set(module, [...(asWritten.get(module) ?? []), ...regions]);
  }
  return { asWritten, rest };
}

/** Asks a runner that could not be opened for its test files. */
async function filesOfSuite(engine: LadderEngine, suite: TestFile): Promise<TestFile[]> {
  const worker = new RerunWorker(engine.reruns);
  try {
    const { files } = await worker.start(suite);
    return files.map((file) => {
      const project = [suite.project, file.project].filter(Boolean).join(': ');
      return { ...suite, ...file, project };
    });
  } catch (error) {
    if (!(error instanceof WorkerUnusable)) throw error;
    return [onPlainTier(suite, suite.stepDown?.reason ?? error.message)];
  } finally {
    await worker.stop();
  }
}

/** One line for each reason why files get fresh runs or reruns. */
function noticesOf({ files }: Baseline, { root, isolate }: BaselineSettings): string[] {
  const byReason = new Map<string, FileBaseline[]>();
  for (const baseline of files) {
    const { tier, reason = '' } = baseline.stepDown ?? {};
    const key = tier === 'rerun' ? reason : '';
    if (tier === 'rerun' || (tier === 'fresh' && !isolate))
      byReason.set(key, [...(byReason.get(key) ?? []), baseline]);
  }
  return [...byReason.values()].map((own) => {
    const names = someOf(own.flatMap(({ file }) => file.members ?? relativeTo(root, file.path)));
    const { tier, reason, isGrouped } = own[0]?.stepDown ?? {};
    return tier === 'rerun'
      ? `Reruns for ${names}, because ${reason}. The runner stays up, but loads ${isGrouped ? 'all these files' : 'a test file'} anew for each run, which is slower.`
      : `A fresh environment for each run of ${names}, because ${reason}. That is slower; --profile lists the ${plural(own.length, 'file')}.`;
  });
}

/** `mayBisect` is false once doing so has not been enough. */
export async function climbDown(
  engine: LadderEngine,
  testFiles: TestFile[],
  settings: BaselineSettings,
  mayBisect: boolean,
): Promise<Baseline | Retry> {
  const { root, recall } = settings;
  const files: TestFile[] = [];
  for (const file of testFiles) {
    const isUnlisted = file.path === root && file.stepDown?.tier === 'rerun';
    files.push(...(isUnlisted ? await filesOfSuite(engine, file) : [file]));
  }
  const whyPlain = (file: TestFile): string | undefined =>
    file.stepDown?.tier === 'plain'
      ? file.stepDown.reason
      : (engine.whyNotWarm ?? recall?.whyPlain(file));
  const plain = files.flatMap((file) => {
    const reason = whyPlain(file);
    return reason ? onPlainTier({ openError: engine.prepareError, ...file }, reason) : [];
  });
  const others = files.filter((file) => !whyPlain(file));

  const passes = async (slot: Slot, group: TestFile, times: number): Promise<boolean> =>
    (await observePlain(slot, group, times)).every(({ failures }) => failures.length === 0);
  let suitePasses: Promise<boolean> | undefined;
  let whole: TestFile | undefined;
  const passesPlainly = async (slot: Slot, file: TestFile, times: number): Promise<boolean> => {
    const [group = file] = groupsOf([onPlainTier(file, 'it is being checked')], root);
    if (await passes(slot, group, times)) return true;
    if (files.length === 1 || times > 1 || settings.checksEveryFile) return false;
    const reason = `${relativeTo(root, file.path)} passes only together with other test files`;
    if (!(await (suitePasses ??= passes(slot, wholeSuite(root, reason), 1)))) return false;
    whole ??= wholeSuite(root, reason);
    return true;
  };
  const take = (some: TestFile[], own: Partial<BaselineSettings>): Promise<Baseline> =>
    engine.inBaseline(() =>
      takeBaseline(engine.pool, some, { ...settings, passesPlainly, ...own }),
    );
  const isGrouped = (file: TestFile): boolean => file.stepDown?.isGrouped === true;
  // Progress and the import graph know only the runner's own files.
  const isOwn = files.every((file) => testFiles.includes(file));
  const unlisted = { isRelated: async () => true, onFileDone() {} };
  const apart = others.filter((file) => !isGrouped(file));
  const baseline = await take(apart, isOwn ? {} : unlisted);

  // The store would take these for the warm file or the plain group of the same name.
  const isRerunnable = ({ kind, file }: Suspect): boolean => kind === 'unusable' && !file.stepDown;
  const reruns = baseline.suspects
    .filter(isRerunnable)
    .map(({ file, reason }): TestFile => ({ ...file, stepDown: { tier: 'rerun', reason } }));
  const groups = groupsOf(others.filter(isGrouped), root);
  const more = await take([...reruns, ...groups], { ...unlisted, recall: undefined });
  const suspects = [...baseline.suspects.filter((each) => !isRerunnable(each)), ...more.suspects];
  baseline.files.push(...more.files);
  baseline.flakyTests.push(...more.flakyTests);
  baseline.warnings.push(...more.warnings);

  if (whole) {
    const plainOnly = { ...baseline, files: [] };
    await takePlainBaseline(engine, [whole], settings, plainOnly);
    return plainOnly;
  }

  const bisected = mayBisect ? await bisectAll(engine, suspects, settings) : undefined;
  if (bisected?.asWritten.size) return { asWritten: bisected.asWritten };
  for (const { file, reason, kind, openError } of bisected?.rest ?? suspects) {
    plain.push(onPlainTier({ ...file, openError }, reason));
    if (kind === 'fails' && !file.members) recall?.keepWhyPlain(file, reason);
  }

  await takePlainBaseline(engine, plain, settings, baseline);
  for (let left = testFiles.length - (isOwn ? apart.length : 0); left > 0; left--)
    settings.onFileDone();
  baseline.stepDowns.push(...noticesOf(baseline, settings));
  return baseline;
}
