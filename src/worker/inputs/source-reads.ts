import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { applyEdit } from '../../model/mutant.ts';
import type { RunRequest, WorkerSetup } from '../../model/run.ts';
import { absolute, pathOf, realPathOf } from '../disk.ts';
import { callers } from './callers.ts';
import { intercept } from '../patch.ts';
import { opensForWriting } from '../file-guard.ts';

const { readFileSync, writeFileSync } = fs;
const { basename, join } = path;

/** Testing Library quotes a source in its error messages. */
function isForTests(): boolean {
  const { role, packageName } = callers()[0] ?? { role: 'own', packageName: '' };
  const isPackage = role === 'dependency' || role === 'compiler';
  return role === 'project' || (isPackage && !packageName.startsWith('@testing-library/'));
}

/** A test that reads a source from disk, to run it or to assert on it, gets the edited text. */
export class SourceReads {
  #setup: WorkerSetup | undefined;
  #names = new Set<string>();
  #mutant: RunRequest['mutant'];
  #read: Set<string> | undefined;
  #copy: string | undefined;

  constructor(isRunningTests: () => boolean) {
    const serve = (holder: object, name: string): void =>
      intercept(holder, name, (call, [file, ...rest]) => {
        const isRead = isRunningTests() && !(name.startsWith('open') && opensForWriting(rest[0]));
        return call((isRead && this.#inPlaceOf(file)) || file, ...rest);
      });
    for (const name of ['readFile', 'open', 'copyFile']) {
      serve(fs, name);
      serve(fs, `${name}Sync`);
      serve(fs.promises, name);
    }
    serve(fs, 'createReadStream');
    syncBuiltinESMExports();
  }

  begin(setup: WorkerSetup, mutant: RunRequest['mutant']): void {
    if (setup !== this.#setup)
      this.#names = new Set(setup.sourceFiles.map((file) => basename(file)));
    this.#setup = setup;
    this.#mutant = mutant;
    this.#read = new Set();
    this.#copy = undefined;
  }

  /** The sources that the run read. With a mutant, only its own counts. */
  end(): string[] {
    const read = [...this.#read!];
    this.#read = undefined;
    return read;
  }

  #inPlaceOf(argument: unknown): string | undefined {
    const [read, mutant, given] = [this.#read, this.#mutant, pathOf(argument)];
    if (!read || !given || !this.#names.has(basename(given))) return undefined;
    const file = realPathOf(absolute(given));
    const { sourceFiles, scratchDirectory } = this.#setup!;
    if (!(mutant ? file === mutant.path : sourceFiles.includes(file)) || !isForTests())
      return undefined;
    read.add(file);
    if (mutant && !this.#copy) {
      const text = applyEdit(readFileSync(file, 'utf8'), mutant.edit);
      writeFileSync((this.#copy = join(scratchDirectory, `edited-${process.pid}`)), text);
    }
    return this.#copy;
  }
}
