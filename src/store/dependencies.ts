// Turns the inputs that were observed into the dependencies that are stored.
import os from 'node:os';
import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '../config/project.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import { namesOf, splitInput, type Input } from '../model/inputs.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import { OUTLINE } from '../analysis/fingerprint.ts';
import type { Dependencies } from './format.ts';
import { SourceParts } from './source-parts.ts';

const ascending = (numbers: Iterable<number>): number[] =>
  [...new Set(numbers)].toSorted((a, b) => a - b);

export function joined(all: Dependencies[]): Dependencies {
  const code: Dependencies['code'] = {};
  for (const [file, bodies] of all.flatMap((each) => Object.entries(each.code))) {
    const known = code[file] ?? [];
    code[file] = known === 'all' || bodies === 'all' ? 'all' : ascending([...known, ...bodies]);
  }
  return { code, others: [...new Set(all.flatMap(({ others }) => others))].toSorted() };
}

/** Babel looks for eight dot files in each folder, which would be stored for each test file. */
function withSearchesJoined(inputs: Input[]): Input[] {
  const inProject = namesOf('entry', inputs).filter(
    (file) => !path.isAbsolute(file) && !file.startsWith('../'),
  );
  const searched = inProject.filter((file) => /(?:^|\/)(?:\.[^/]+|package\.json)$/.test(file));
  const replaced = new Set(searched.map((file) => `entry:${file}`));
  return [
    ...inputs.filter((input) => !replaced.has(input)),
    ...new Set(searched.map((file): Input => `named:${path.basename(file)}`)),
  ];
}

export class DependencyReader {
  readonly #root: string;
  readonly #repository: string;
  readonly #temp = fs.realpathSync.native(os.tmpdir());
  readonly #sources: Map<string, InstrumentedFile>;

  readonly #setupFiles: Set<string>;

  constructor(root: string, sources: Map<string, InstrumentedFile>, setupFiles: Set<string>) {
    this.#setupFiles = setupFiles;
    this.#root = root;
    this.#repository = findUp(root, '.git') ?? root;
    this.#sources = sources;
  }

  /** `mutants` are the indexes of the mutants that the test file's runs reached. */
  read(inputs: ReadonlySet<Input>, mutants: number[] = []): Dependencies {
    const code: Dependencies['code'] = {};
    const others: Input[] = [];
    const probes: number[] = [];
    const modules: string[] = [];
    for (const input of inputs) {
      const [kind, name] = splitInput(input);
      if (kind === 'function') probes.push(Number(name));
      else if (kind === 'env' || kind === 'clock') others.push(input);
      else if (kind === 'package' || kind === 'variables')
        others.push(`${kind}:${this.#portable(name)}`);
      else if (kind === 'unknown' || !this.#isPermanent(name)) continue;
      // Config files are part of every digest already.
      else if (this.#setupFiles.has(name) && inputs.has(`cached:${name}`)) continue;
      // The folders above the project are there wherever it lies.
      else if (kind === 'entry' && isWithin(name, this.#root)) continue;
      else if (kind === 'module') modules.push(relativeTo(this.#root, name));
      else others.push(`${kind}:${this.#portable(name)}`);
    }
    const isUnreported = inputs.has('unknown:functions');
    for (const file of isUnreported ? [...modules, ...this.#sources.keys()] : modules) {
      const source = this.#sources.get(file);
      code[file] =
        source && !isUnreported ? bodiesOf(SourceParts.of(source), probes, mutants) : 'all';
    }
    return { code, others: withSearchesJoined(others).toSorted() };
  }

  /** What lies outside the repository stays where it is when that moves. */
  #portable(file: string): string {
    return isWithin(this.#repository, file) ? relativeTo(this.#root, file) : file;
  }

  /** What is in the temp folder is the tests' own doing, and `/proc` and the like always change. */
  #isPermanent(file: string): boolean {
    if (isWithin(this.#repository, file)) return true;
    return (
      ![this.#temp, os.tmpdir(), '/proc', '/sys', '/dev'].some((folder) =>
        isWithin(folder, file),
      ) || this.#isBesideRepository(file)
    );
  }

  /** A project may itself lie in the temp folder, along with packages that it links to. */
  #isBesideRepository(file: string): boolean {
    return (
      isWithin(this.#temp, this.#repository) && fs.existsSync(file) && /\.[cm]?[jt]sx?$/.test(file)
    );
  }
}

function bodiesOf(
  { partByProbe, partByMutant, unwatched }: SourceParts,
  probes: number[],
  mutants: number[],
): number[] {
  const parts = [
    ...probes.map((probe) => partByProbe.get(probe)),
    ...mutants.map((mutant) => partByMutant.get(mutant)),
  ];
  return ascending([
    ...parts.filter((part): part is number => part !== undefined && part !== OUTLINE),
    ...unwatched,
  ]);
}
