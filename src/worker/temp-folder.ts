import fs from 'node:fs';
import path from 'node:path';
import { tempVariables } from '../model/paths.ts';

const { mkdirSync, readdirSync, rmSync } = fs;

/** Gives this process a temp folder of its own, so that no run meets another's files there. */
export class TempFolder {
  readonly #folder: string;
  /** What the test environment put there as it was set up. */
  #kept: Set<string> | undefined;
  #isUsed = true;

  constructor(scratch: string) {
    this.#folder = fs.mkdtempSync(path.join(scratch, 't'));
    Object.assign(process.env, tempVariables(this.#folder));
  }

  noteUse(): void {
    this.#isUsed = true;
  }

  empty(): void {
    if (!this.#isUsed) return;
    mkdirSync(this.#folder, { recursive: true });
    const names = readdirSync(this.#folder);
    const kept = (this.#kept ??= new Set(names));
    for (const name of names.filter((each) => !kept.has(each)))
      rmSync(path.join(this.#folder, name), { recursive: true, force: true });
    this.#isUsed = false;
  }
}
