// Decides what a run may do. In the user's tree it may only read. In a copy it may do anything, and
// outside the copy a mutant gets only what the unmutated tests took.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CONNECT, COPY_REQUEST, type GuardEvent, type GuardOrder } from '../model/guard.ts';
import { isDependencyPath, isToolCache, isWithin } from '../model/paths.ts';
import { absolute, pathOf, realPathOf, statOf } from './disk.ts';
import { nameOf, onEntryPoints, type Address, type Program } from './entry-points.ts';
import { installFileGuard, refusal, type Access } from './file-guard.ts';

const { openSync, writeSync } = fs;
const { basename, dirname, join } = path;
const kill = process.kill.bind(process);
const HOME = os.homedir();

/** The system hands out ports from here on, so the same server has another one in each run. */
const FIRST_RANDOM_PORT = 32_768;
const DEVICE = /^(?:\/proc\/|\/dev\/(?!shm\/)|\\\\[.?]\\pipe\\)/;

export const RANDOM_PORT = 'a random port';

export function permitToConnect(address: Address): string {
  const isRandom = 'port' in address && address.isLoopback && address.port >= FIRST_RANDOM_PORT;
  return CONNECT + (isRandom ? RANDOM_PORT : nameOf(address));
}

/** The paths that a program's words may stand for, as far as a shell would expand them. */
function pathsIn({ words, env }: Program, cwd: string): string[] {
  const expanded = words.map((word) =>
    word.replace(/\$\{?(\w+)\}?/g, (_, name: string) => env[name] ?? ''),
  );
  const parts = [...expanded, ...expanded.flatMap((word) => word.split(/[\s"'=;&|<>()]+/))];
  return [...new Set(parts)]
    .map((part) => part.replace(/^~(?=\/|$)/, HOME).replace(/[^/\\]*[*?[].*/s, ''))
    .filter((part) => part !== '' && !part.includes('\0'))
    .map((part) => absolute(part, cwd))
    .filter(statOf)
    .map((part) => realPathOf(part));
}

export class Guard {
  order: GuardOrder;
  /** Whether a program that is being started is the runner's own affair. */
  isRunnersProgram = (): boolean => false;
  readonly #report: (event: GuardEvent) => void;
  readonly #onUse: () => void;

  /** Patches Node for good. `onUse` hears of all that a run does beyond reading. */
  constructor(order: GuardOrder, report: (event: GuardEvent) => void, onUse = (): void => {}) {
    this.order = order;
    this.#report = report;
    this.#onUse = onUse;
    installFileGuard((file, access) => this.mayChange(file, access));
    onEntryPoints({
      program: (program) => this.#checkProgram(program),
      thread: () => (onUse(), this.requireCopy('they start a thread')),
      listen: (_server, address) => 'path' in address && onUse(),
      connect: (_socket, address) => this.#checkConnection(address),
    });
  }

  /** Ends the process unless it is in a copy. The host then moves there, and makes the run again. */
  requireCopy(reason: string): void {
    if (this.order.copy) return;
    writeSync(openSync(join(this.order.scratch, COPY_REQUEST), 'w'), reason);
    kill(process.pid, 'SIGKILL');
  }

  /** Whether no other run can come upon the file. */
  isPrivate(file: string): boolean {
    return file !== this.order.scratch && isWithin(this.order.scratch, file);
  }

  mayChange(file: string, access: Access): boolean {
    const { repository, copy, scratch } = this.order;
    if (isToolCache(file) || (access === 'write' && DEVICE.test(file))) return true;
    this.#onUse();
    if (this.isPrivate(file)) return true;
    const holds = (folder = repository): boolean => isWithin(file, folder);
    const isVital = access === 'remove' && [scratch, copy?.root, repository].some(holds);
    const isInCopy = copy !== undefined && isWithin(copy.folder, file);
    if (isVital || (!isInCopy && isWithin(repository, file))) {
      if (!isVital) this.requireCopy('they write into the project');
      return this.#block(file);
    }
    if (!isInCopy && !this.#take(`${access} ${file}`, file, () => this.#isLeftover(file)))
      return false;
    this.#report(['wrote', '']);
    return true;
  }

  /** Tests make entries with random names, in the temp folder or beside their other files. */
  #isLeftover(file: string): boolean {
    const { systemTemp, permits = [], since } = this.order;
    const stats = statOf(file);
    const written = permits.flatMap((permit) => /^write (.*)/s.exec(permit)?.[1] ?? []);
    const folders = [systemTemp, ...written.map((each) => dirname(each))];
    return (
      (!stats || (stats.birthtimeMs || stats.ctimeMs) >= since) &&
      folders.some((folder) => file !== folder && isWithin(folder, file))
    );
  }

  #checkProgram(program: Program): void {
    if (this.isRunnersProgram()) return;
    this.#onUse();
    this.requireCopy('they start a program');
    const { copy, scratch } = this.order;
    const cwd = realPathOf(absolute(pathOf(program.cwd) || '.'));
    for (const file of new Set([cwd, ...pathsIn(program, cwd)])) {
      const stats = statOf(file);
      const isCode = stats?.isFile() && (isDependencyPath(file) || (stats.mode & 0o111) !== 0);
      const isOwn = [copy?.folder ?? scratch, scratch].some((folder) => isWithin(folder, file));
      if (isOwn || isCode || DEVICE.test(file)) continue;
      if (!this.#take(`point a program at ${file}`, file, () => this.#isLeftover(file)))
        throw refusal('spawn', basename(program.words[0] ?? ''));
    }
  }

  #checkConnection(address: Address): void {
    this.#onUse();
    const name = nameOf(address);
    const isOwn = (): boolean => {
      if (!('path' in address)) return false;
      const file = realPathOf(absolute(address.path));
      const isInCopy = isWithin(this.order.copy?.folder ?? this.order.scratch, file);
      return isInCopy || this.isPrivate(file) || this.#isLeftover(file);
    };
    if ('path' in address && isOwn()) return;
    if (this.#take(permitToConnect(address), name)) return;
    const message = `connect ECONNREFUSED ${name}: refused by flipmut's guard`;
    throw Object.assign(new Error(message), { code: 'ECONNREFUSED', syscall: 'connect' });
  }

  #take(permit: string, target: string, isHarmless = (): boolean => false): boolean {
    const { permits } = this.order;
    if (permits) return permits.includes(permit) || isHarmless() || this.#block(target);
    this.#report(['took', permit]);
    return true;
  }

  #block(target: string): false {
    this.#report(['blocked', target]);
    return false;
  }
}
