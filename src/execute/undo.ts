// Puts files back as the journals of some runs have them.
import fs from 'node:fs';
import path from 'node:path';
import {
  ABSENT,
  JOURNAL_LOG,
  stampOf,
  type JournalEntry,
  type Original,
  type Saved,
} from '../model/journal.ts';
import { realPathOf, statOf } from '../worker/disk.ts';
import { JournalWriter } from '../worker/journal-writer.ts';

const UNDO_MILLISECONDS = 500;

/** With an absolute path, and the journal that it is from. */
export type ReadEntry = JournalEntry & { folder: string; at: number };

/** In the order in which they were written. */
export function readJournals(root: string, folders: string[]): ReadEntry[] {
  const entries = folders.flatMap((folder) => {
    const log = path.join(folder, JOURNAL_LOG);
    const lines = fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('\n') : [];
    return lines.flatMap((line): ReadEntry[] => {
      try {
        const entry = JSON.parse(line) as ReadEntry;
        return [{ ...entry, path: path.resolve(root, entry.path), folder }];
      } catch {
        return []; // Its writer died in mid-line, and so made no change after it.
      }
    });
  });
  return entries.toSorted((a, b) => a.at - b.at);
}

export interface UndoSettings {
  root: string;
  /** After a crash, anything that the runs are not known to have done may be the user's work. */
  isAfterCrash: boolean;
  /** The state to go back to, or undefined to leave the path as it is. */
  originalOf?(saved: Saved): Original | undefined;
  /** Keeps a version of a file that cannot stay in its place, and returns where. */
  setAside(version: string, file: string): string;
}

export interface Undone {
  restored: string[];
  /** Copies of what was replaced after a crash, though it was not certain to be a run's. */
  displaced: string[];
  /** What somebody else has changed since, or what could not be written. */
  left: { file: string; copy?: string }[];
}

function* ancestorsOf(file: string): Generator<string> {
  for (let at = file; path.dirname(at) !== at;) yield (at = path.dirname(at));
}

function putBack(file: string, original: Original, copy: string): void {
  const now = statOf(file);
  // In place where it is the same file, so that its other names and its open readers follow.
  const stays =
    original.kind === 'folder'
      ? now?.isDirectory()
      : original.kind === 'file' && now?.isFile() && now.ino === original.ino;
  if (!stays) fs.rmSync(file, { recursive: true, force: true, maxRetries: 2 });
  if (original.kind === 'absent') return;
  if (stays) fs.chmodSync(file, now!.mode | 0o700);
  else fs.mkdirSync(original.kind === 'folder' ? file : path.dirname(file), { recursive: true });
  if (original.kind === 'link') fs.symlinkSync(original.target, file);
  else if (original.kind === 'file') fs.copyFileSync(copy, file);
}

function restoreAttributes(file: string, original: Original): void {
  if (original.kind === 'absent') return;
  const { mode, uid, gid, atimeMs, mtimeMs } = original;
  const now = fs.lstatSync(file);
  if (original.kind !== 'link') fs.chmodSync(file, mode);
  fs.lutimesSync(file, atimeMs / 1000, mtimeMs / 1000);
  if (now.uid !== uid || now.gid !== gid) fs.lchownSync(file, uid, gid);
}

export function undo(entries: ReadEntry[], settings: UndoSettings): Undone {
  const { root, isAfterCrash, originalOf = (saved) => saved.original } = settings;
  const firsts = new Map<string, Saved & ReadEntry>();
  const lasts = new Map<string, ReadEntry>();
  const stamps = new Set<string>();
  const originals = new Map<string, Original>();
  for (const entry of entries) {
    if (entry.type === 'changed') stamps.add(entry.stamp);
    if (entry.type === 'changed' || entry.type === 'changing') lasts.set(entry.path, entry);
    if (entry.type !== 'saved' || firsts.has(entry.path)) continue;
    firsts.set(entry.path, entry);
    const isInNewFolder = [...ancestorsOf(entry.path)].some(
      (folder) => (originals.get(folder)?.kind ?? 'folder') !== 'folder',
    );
    const original = isInNewFolder ? { kind: 'absent' as const } : originalOf(entry);
    if (original) originals.set(entry.path, original);
  }

  const undone: Undone = { restored: [], displaced: [], left: [] };
  // Who changed what is settled first, since putting one name back can change another.
  const steps = [...originals]
    .toSorted(([a], [b]) => a.length - b.length)
    .flatMap(([file, original]) => {
      const { folder, stamp: before } = firsts.get(file)!;
      const copy = original.kind === 'file' ? path.join(folder, original.copy) : '';
      const isBehindLink = realPathOf(path.dirname(file)) !== path.dirname(file);
      const now = isBehindLink ? undefined : statOf(file);
      if (original.kind === 'absent' && !now) return [];
      const hasContent =
        Boolean(copy && now?.isFile() && now.size === statOf(copy)?.size) && isSame(file, copy);
      const last = lasts.get(file);
      const isKnown = now
        ? stamps.has(stampOf(now))
        : last?.type === 'changed' && last.stamp === ABSENT;
      const wasCutShort =
        last?.type === 'changing' && (!isAfterCrash || (now?.ctimeMs ?? 0) <= last.until);
      const isUntouched =
        original.kind !== 'absent' && stampOf(now) === before && (!copy || hasContent);
      if (isUntouched) return [];
      if (isKnown || wasCutShort || (original.kind === 'absent' && !isAfterCrash)) {
        if (isAfterCrash && !isKnown && now?.isFile() && !hasContent)
          undone.displaced.push(settings.setAside(file, file));
        return [{ file, original, copy, folder }];
      }
      if (copy && !hasContent) undone.left.push({ file, copy: settings.setAside(copy, file) });
      else if (original.kind === 'link') undone.left.push({ file });
      return [];
    });
  if (steps.length === 0) return undone;

  const attempt = ({ file, copy }: (typeof steps)[number], work: () => void): boolean => {
    try {
      work();
      return true;
    } catch {
      undone.left.push({ file, copy: copy ? settings.setAside(copy, file) : undefined });
      return false;
    }
  };
  try {
    // So that a crash in the middle of this is not taken for an edit.
    const until = Date.now() + UNDO_MILLISECONDS;
    new JournalWriter({ root, folder: steps[0]!.folder, startedAt: 0 }).write(
      steps.map(({ file }) => ({ type: 'changing', path: file, until })),
    );
  } catch {
    // The files matter more than the note.
  }
  // After a crash a new folder may hold the user's work too, so only the runs' own entries leave it.
  const isEmptiedOnly = ({ file, original }: (typeof steps)[number]): boolean =>
    isAfterCrash && original.kind !== 'folder' && statOf(file)?.isDirectory() === true;
  const isIntact = new Set(steps);
  for (const step of steps.toReversed()) {
    if (step.original.kind === 'absent' && !isEmptiedOnly(step))
      attempt(step, () => putBack(step.file, step.original, ''));
    else if (isEmptiedOnly(step) && !attempt(step, () => fs.rmdirSync(step.file)))
      isIntact.delete(step);
  }
  const done = [...isIntact].filter(
    (step) =>
      step.original.kind === 'absent' ||
      attempt(step, () => putBack(step.file, step.original, step.copy)),
  );
  for (const step of done.toReversed())
    attempt(step, () => restoreAttributes(step.file, step.original));
  undone.restored = done.map(({ file }) => file);
  return undone;
}

function isSame(file: string, copy: string): boolean {
  try {
    return fs.readFileSync(file).equals(fs.readFileSync(copy));
  } catch {
    return false;
  }
}
