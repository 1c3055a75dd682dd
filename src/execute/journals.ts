// The folders that hold journals, one for each flipmut process, and what a crash leaves of them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { makeStateFolder, STATE_FOLDER } from '../config/project.ts';
import { relativeTo } from '../model/paths.ts';
import { plural } from '../model/spelling.ts';
import { statOf } from '../worker/disk.ts';
import { readJournals, undo, type Undone } from './undo.ts';

const PREFIX = 'undo-';
export const HEARTBEAT_MILLISECONDS = 1000;
/** A process id alone proves little, since a new machine or container hands it out again. */
const SILENCE_MILLISECONDS = 60_000;
const ownFolders = new Set<string>();

export const namesOf = (root: string, files: Iterable<string>): string =>
  [...new Set(files)]
    .map((file) => relativeTo(root, file))
    .toSorted()
    .join(', ');

/** In a project that cannot be written to, the journals go to the temp folder. */
export function makeJournalsFolder(root: string): string {
  const name = `${PREFIX}${process.pid}-`;
  let folder: string;
  try {
    folder = fs.mkdtempSync(path.join(makeStateFolder(root), name));
  } catch {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), `flipmut-${name}`));
  }
  ownFolders.add(folder);
  return folder;
}

export const journalsIn = (folder: string): string[] =>
  statOf(folder) ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : [];

/** Returns a function that keeps a version of a file under `.flipmut/kept`, and says where. */
export function keeperOfVersions(root: string): (version: string, file: string) => string {
  const folder = path.join(root, STATE_FOLDER, 'kept', new Date().toISOString().replace(/\D/g, ''));
  return (version, file) => {
    const kept = path.join(folder, relativeTo(root, file).replaceAll('../', 'up/'));
    if (statOf(kept)) return kept;
    fs.mkdirSync(path.dirname(kept), { recursive: true });
    fs.copyFileSync(version, kept);
    return kept;
  };
}

export function describeLeft(root: string, { file, copy }: Undone['left'][number]): string {
  const before = copy ? ` What it held before is in ${relativeTo(root, copy)}.` : '';
  return `${relativeTo(root, file)} was not put back after a test run: it has been changed since, or cannot be written.${before}`;
}

function isInUse(folder: string): boolean {
  const pid = parseInt(path.basename(folder).slice(PREFIX.length));
  if (pid === process.pid) return ownFolders.has(folder);
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return false;
  }
  return Date.now() - (statOf(folder)?.mtimeMs ?? Infinity) < SILENCE_MILLISECONDS;
}

/** Undoes the runs of a flipmut that crashed or was killed, and returns what to tell the user. */
export function recoverFiles(root: string): string[] {
  const state = path.join(root, STATE_FOLDER);
  const abandoned = (statOf(state)?.isDirectory() ? journalsIn(state) : []).filter(
    (folder) => path.basename(folder).startsWith(PREFIX) && !isInUse(folder),
  );
  const { restored, left, displaced } = undo(readJournals(root, abandoned.flatMap(journalsIn)), {
    root,
    isAfterCrash: true,
    originalOf: ({ original, scratch }) => (scratch === 'temp' ? undefined : original),
    setAside: keeperOfVersions(root),
  });
  for (const folder of abandoned) fs.rmSync(folder, { recursive: true, force: true });
  const found =
    displaced.length > 0 ? ` What was found there is in ${namesOf(root, displaced)}.` : '';
  return [
    ...(restored.length > 0
      ? [
          `An earlier run was cut short, so ${plural(restored.length, 'path')} had to be put back: ${namesOf(root, restored)}.${found}`,
        ]
      : []),
    ...left.map((each) => describeLeft(root, each)),
  ];
}
