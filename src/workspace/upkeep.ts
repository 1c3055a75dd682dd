import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { JudgedRun } from '../model/result.ts';
import { hasLineRanges } from './scope/files.ts';
import type { Session } from '../config/session.ts';
import type { ResultCache } from '../store/result-cache.ts';
import { recordRun } from '../store/record.ts';
import type { StoreFile } from '../store/store.ts';

/** So that even a run that is killed outright can be resumed. */
const SAVE_EVERY_MILLISECONDS = 60_000;

/** Saves what a run learns while it goes on, and once more however it ends. */
export async function savingAlong<T>(
  file: StoreFile,
  cache: ResultCache,
  work: () => Promise<T>,
): Promise<T> {
  const save = (): Promise<void> => file.update((store) => cache.saveTo(store));
  const timer = setInterval(() => void save(), SAVE_EVERY_MILLISECONDS);
  try {
    return await work();
  } catch (error) {
    await save();
    throw error;
  } finally {
    clearInterval(timer);
  }
}

/** Saves a finished run, and completes its result with how it compares to the earlier ones. */
export async function remember(
  result: JudgedRun,
  file: StoreFile,
  cache: ResultCache,
  sources: InstrumentedFile[],
  { settings }: Session,
): Promise<JudgedRun> {
  const living = new Map(
    hasLineRanges(settings.mutate)
      ? []
      : sources.map((source) => [source.file, new Set(source.mutants.map(({ id }) => id))]),
  );
  let { history } = result;
  await file.update((store) => {
    cache.saveTo(store);
    history = recordRun(store, result, { living, extendsTrend: !settings.shard });
  });
  return { ...result, history, warnings: [...result.warnings, ...file.warnings] };
}
