import fs from 'node:fs';
import path from 'node:path';
import { lock } from 'proper-lockfile';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../config/config-file.ts';
import { makeStateFolder, STATE_FOLDER } from '../config/project.ts';
import { messageOf } from '../model/errors.ts';
import { digestOf } from '../analysis/digest.ts';
import { STORE_VERSION, type Store } from './format.ts';

const NAME = `${STATE_FOLDER}/store.json`;
/** A write takes far less than `stale`, so an older lock is that of a process that died. */
const LOCKING = {
  realpath: false,
  stale: 10_000,
  retries: { retries: 600, factor: 1, minTimeout: 50 },
  // The write is atomic, so a lock that is lost costs at most another run's part.
  onCompromised() {},
};
const part = v.record(v.string(), v.looseObject({}));
const SHAPE = v.object({ testFiles: part, mutants: part, trend: v.array(v.looseObject({})) });

type Envelope = { version: number; checksum: string; store: Store };

const emptyStore = (): Store => ({ testFiles: {}, mutants: {}, trend: [] });
const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** The store on disk. Trouble with it costs reuse and a warning, never the run. */
export class StoreFile {
  readonly warnings = new Set<string>();
  readonly #root: string;
  readonly #file: string;
  #isLeftAlone = false;

  constructor(root: string) {
    this.#root = root;
    this.#file = path.join(root, NAME);
  }

  read(): Store {
    try {
      const { version, checksum, store } = readJson(this.#file) as Envelope;
      if (version > STORE_VERSION)
        return this.#leaveAlone('comes from a newer flipmut. Upgrade to use it');
      if (version !== STORE_VERSION || !v.is(SHAPE, store)) throw new Error('it is not a store');
      if (checksum !== digestOf(JSON.stringify(store)))
        throw new Error('its checksum does not match');
      return store;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return emptyStore();
      return codeOf(error)
        ? this.#leaveAlone(`cannot be read (${messageOf(error)})`)
        : this.#setAside(messageOf(error));
    }
  }

  /** Changes the store as it is now, so that two runs at once both leave their part. */
  async update(change: (store: Store) => void): Promise<void> {
    let isChanged = false;
    try {
      if (!this.#isLeftAlone) {
        makeStateFolder(this.#root);
        const release = await lock(this.#file, LOCKING);
        try {
          const store = this.read();
          isChanged = true;
          change(store);
          const text = JSON.stringify(store);
          const whole = `{"version":${STORE_VERSION},"checksum":"${digestOf(text)}","store":${text}}`;
          if (!this.#isLeftAlone) writeFileAtomic.sync(this.#file, whole, { fsync: false });
        } finally {
          await release().catch(() => {});
        }
      }
    } catch (error) {
      if (!codeOf(error)) throw error;
      this.warnings.add(
        `${NAME} could not be written (${messageOf(error)}), so this run is not remembered.`,
      );
    }
    // The caller may still want what the change computes.
    if (!isChanged) change(emptyStore());
  }

  #leaveAlone(why: string): Store {
    this.#isLeftAlone = true;
    this.warnings.add(`${NAME} ${why}. It is left alone, and nothing is reused or remembered.`);
    return emptyStore();
  }

  #setAside(why: string): Store {
    const suffix = `.damaged-${Date.now()}`;
    try {
      fs.renameSync(this.#file, this.#file + suffix);
    } catch {
      return this.#leaveAlone(`is damaged (${why})`);
    }
    this.warnings.add(
      `${NAME} is damaged (${why}). It was moved to ${NAME}${suffix}, and a new one begins.`,
    );
    return emptyStore();
  }
}
