import fs from 'node:fs';
import path from 'node:path';
import type { GuardOrder, Original, Saved } from '../model/journal.ts';
import { JournalWriter } from '../worker/journal-writer.ts';
import {
  describeLeft,
  HEARTBEAT_MILLISECONDS,
  journalsIn,
  keeperOfVersions,
  makeJournalsFolder,
} from './journals.ts';
import { RunLock } from './run-lock.ts';
import { readJournals, undo, type ReadEntry } from './undo.ts';
import { UnseenChanges } from './unseen-changes.ts';

export interface KeeperSettings {
  root: string;
  /** flipmut's and the runner's own folders. The first is flipmut's to write in. */
  exempt: [scratch: string, ...others: string[]];
}

export interface GuardedRun<Result> {
  /** The test file, or whatever else writes the same paths on each run. */
  owner: string;
  /** Of the baseline, whose runs are undone together at its end. */
  isBaseline: boolean;
  needsToBeAlone?: boolean;
  /** Called a second time if a run beside others turns out to need the files for itself. */
  run(order: GuardOrder): Promise<Result>;
  /** Whether another program or native code took part, which the guard does not see. */
  isUnwatched(result: Result): boolean;
  /** Whether it is undone at once even in the baseline, as one that leaves rows in a database is. */
  isUndoneAtOnce?(result: Result): boolean;
}

export interface Footprint {
  /** The paths that it wrote, and would write on any run. */
  writes: string[];
  /** Those of them that were there before. */
  overwrites: string[];
  /** The first path that the guard protected. */
  blocked?: string;
}

/** Makes each run start from the same files, and leaves the user's as they were. */
export class FileKeeper {
  /** The sources and tests, which no mutant may change even for a moment. */
  spared: string[] = [];
  readonly #settings: KeeperSettings;
  readonly #since = Date.now();
  readonly #folder: string;
  readonly #heartbeat: NodeJS.Timeout;
  readonly #lock = new RunLock();
  readonly #setAside: (version: string, file: string) => string;
  /** The journals that are not to be undone yet. */
  readonly #open = new Set<string>();
  readonly #writesByOwner = new Map<string, Set<string>>();
  readonly #unwatchedOwners = new Set<string>();
  /** How many baseline runs wrote each new path in the temp folder. */
  readonly #tempWrites = new Map<string, number>();
  readonly #notices = new Set<string>();
  #unseen: UnseenChanges | undefined;
  #onHeartbeat: (() => void) | undefined;
  #runs = 0;

  constructor(settings: KeeperSettings) {
    this.#settings = settings;
    this.#folder = makeJournalsFolder(settings.root);
    this.#setAside = keeperOfVersions(settings.root);
    this.#heartbeat = setInterval(() => {
      fs.utimes(this.#folder, new Date(), new Date(), () => {});
      this.#onHeartbeat?.();
    }, HEARTBEAT_MILLISECONDS).unref();
  }

  /** From now on the owner's runs go on alone, and may change these paths wherever they are. */
  grant(owner: string, writes: string[]): void {
    const known = this.#writesByOwner.get(owner) ?? [];
    if (writes.length > 0) this.#writesByOwner.set(owner, new Set([...known, ...writes]));
  }

  async guard<Result>(run: GuardedRun<Result>): Promise<[Result, Footprint]> {
    const { root, exempt } = this.#settings;
    this.#unseen ??= new UnseenChanges(root, exempt, exempt[0]);
    if (run.isBaseline)
      return this.#lock.hold(run.needsToBeAlone ?? false, () => this.#run(run, 'unmutated'));
    if (this.#unwatchedOwners.has(run.owner)) this.#unseen.keepCopies();
    if (!run.needsToBeAlone && !this.#writesByOwner.has(run.owner)) {
      const shared = await this.#lock.hold(false, () => this.#run(run, 'shared'));
      if (!shared[1].blocked) return shared;
    }
    return this.#lock.hold(true, () => this.#run(run, 'alone'));
  }

  /** Undoes the baseline's runs. Until then they see each other's files, as in a plain run. */
  endBaseline(): void {
    this.#open.clear();
    this.#undo();
    this.#tempWrites.clear();
    this.#unseen?.afterBaseline();
    for (const owner of this.#unwatchedOwners)
      this.grant(owner, [...(this.#unseen?.rewritten ?? [])]);
  }

  /** Puts back what is left, once no run is under way, and returns what to tell the user. */
  settle(): string[] {
    this.endBaseline();
    const notices = [...this.#notices, ...(this.#unseen?.notices(this.#setAside) ?? [])];
    this.#notices.clear();
    this.#unseen = undefined;
    return notices;
  }

  close(): string[] {
    clearInterval(this.#heartbeat);
    const notices = this.settle();
    fs.rmSync(this.#folder, { recursive: true, force: true, maxRetries: 2 });
    return notices;
  }

  async #run<Result>(
    run: GuardedRun<Result>,
    mode: GuardOrder['mode'],
  ): Promise<[Result, Footprint]> {
    const { root, exempt } = this.#settings;
    const folder = path.join(this.#folder, String(this.#runs++));
    const order: GuardOrder = {
      root,
      folder,
      exempt: [this.#folder, ...exempt],
      since: this.#since,
      startedAt: Date.now(),
      mode,
    };
    if (mode === 'alone') {
      order.granted = [...(this.#writesByOwner.get(run.owner) ?? [])];
      order.spared = this.spared;
      this.#saveRewritten(order);
    }
    this.#open.add(folder);
    let isUnwatched = false;
    let isUndoneAtOnce = !run.isBaseline;
    try {
      const result = await run.run(order);
      isUnwatched = run.isUnwatched(result);
      isUndoneAtOnce ||= run.isUndoneAtOnce?.(result) === true;
      if (isUnwatched) this.#unwatchedOwners.add(run.owner);
      return [result, this.#footprintOf(readJournals(root, [folder]), mode)];
    } finally {
      if (mode === 'alone') this.#onHeartbeat = undefined;
      if (isUndoneAtOnce) {
        this.#open.delete(folder);
        this.#undo();
      }
      const journaled = (): string[] =>
        readJournals(root, [...this.#open]).map((entry) => entry.path);
      if (isUnwatched)
        this.#unseen?.[run.isBaseline ? 'afterBaselineRun' : 'afterMutantRun'](journaled);
    }
  }

  #footprintOf(entries: ReadEntry[], mode: GuardOrder['mode']): Footprint {
    const saved = new Map(
      entries
        .toReversed()
        .flatMap((entry) => (entry.type === 'saved' ? [[entry.path, entry]] : [])),
    );
    // A name in the temp folder that comes up again is a fixed one.
    const lasting = [...saved.values()].filter(({ scratch, path: file }) => {
      if (scratch !== 'temp' || mode !== 'unmutated') return !scratch;
      return this.#tempWrites.set(file, (this.#tempWrites.get(file) ?? 0) + 1).get(file)! > 1;
    });
    return {
      writes: lasting.map(({ path: file }) => file),
      overwrites: lasting
        .filter(({ original }) => original.kind !== 'absent')
        .map(({ path: file }) => file),
      blocked: entries.find(({ type }) => type === 'blocked')?.path,
    };
  }

  #undo(): void {
    const { root } = this.#settings;
    const folders = journalsIn(this.#folder).filter((folder) => !this.#open.has(folder));
    if (folders.length === 0) return;
    const { restored, left } = undo(readJournals(root, folders), {
      root,
      isAfterCrash: false,
      originalOf: (saved) => this.#originalOf(saved),
      setAside: this.#setAside,
    });
    for (const folder of folders)
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
    for (const each of left) this.#notices.add(describeLeft(root, each));
    this.#unseen?.accept([...restored, ...left.map(({ file }) => file)]);
  }

  #originalOf({ original, path: file, scratch, isYoung }: Saved): Original | undefined {
    // A dependency that stays loaded may go on using a temp file of its own.
    if (scratch === 'temp' && this.#tempWrites.get(file) === 1) return undefined;
    return isYoung && !this.#unseen?.existedAtStart(file) ? { kind: 'absent' } : original;
  }

  /** The guard will not see these change, so they are saved ahead. */
  #saveRewritten(order: GuardOrder): void {
    const files = order.granted!.filter((file) => this.#unseen?.rewritten.has(file));
    if (files.length === 0) return;
    const journal = new JournalWriter(order);
    this.#onHeartbeat = () => journal.save(files, undefined, 2 * HEARTBEAT_MILLISECONDS);
    this.#onHeartbeat();
  }
}
