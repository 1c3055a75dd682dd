// flipmut's folders in the temp folder. Each names its owner, so that a later run can remove what
// a killed one has left.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** Taken once, since the variable behind it moves into a copy while tests run there. */
export const SYSTEM_TEMP = fs.realpathSync.native(os.tmpdir());
const PREFIX = 'flipmut-';
const SCRATCH_START = path.join(SYSTEM_TEMP, PREFIX);
const OWNER_FILE = 'owner';
const DAY_MILLISECONDS = 86_400_000;
const PID_NAMESPACE = '/proc/self/ns/pid';
/** Containers may share a temp folder, and a process id means nothing outside its own. */
const machine =
  os.hostname() + (fs.existsSync(PID_NAMESPACE) ? fs.statSync(PID_NAMESPACE).ino : '');

export const isScratch = (file: string): boolean => file.startsWith(SCRATCH_START);

/** Whether an entry lies in such a folder, also for a process that has another temp folder. */
export function isInScratch(file: string): boolean {
  const isOwned =
    path.basename(file).startsWith(PREFIX) && fs.existsSync(path.join(file, OWNER_FILE));
  return isOwned || (path.dirname(file) !== file && isInScratch(path.dirname(file)));
}

/** The same `name` gives the same path whenever that is free, which keeps caches by path useful. */
export function makeScratch(name = randomBytes(4).toString('hex')): string {
  for (let count = 0; ; count++) {
    const folder = `${SCRATCH_START}${name}${count}`;
    try {
      fs.mkdirSync(folder, { mode: 0o700 });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') continue;
      throw error;
    }
    fs.writeFileSync(path.join(folder, OWNER_FILE), `${process.pid} ${machine}`);
    return folder;
  }
}

function unlockFolders(entry: string): void {
  if (!fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory()) return;
  fs.chmodSync(entry, 0o700);
  for (const name of fs.readdirSync(entry)) unlockFolders(path.join(entry, name));
}

/** Removes an entry with all below it, also folders that a test has made read-only. */
export function removeTree(entry: string): void {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    fs.rmSync(entry, options);
  } catch {
    unlockFolders(entry);
    fs.rmSync(entry, options);
  }
}

function isAbandoned(folder: string): boolean {
  const ownerFile = path.join(folder, OWNER_FILE);
  const [pid, ownersMachine] = fs.readFileSync(ownerFile, 'utf8').split(' ');
  if (ownersMachine !== machine)
    return Date.now() - fs.statSync(ownerFile).mtimeMs > DAY_MILLISECONDS;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

export function removeAbandonedScratch(): void {
  const entries = fs.readdirSync(SYSTEM_TEMP).map((name) => path.join(SYSTEM_TEMP, name));
  for (const folder of entries.filter(isScratch)) {
    try {
      if (fs.lstatSync(folder).isDirectory() && isAbandoned(folder)) removeTree(folder);
    } catch {
      // The folder has no owner file, belongs to another user, or is being removed by another run.
    }
  }
}
