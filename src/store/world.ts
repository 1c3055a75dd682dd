import fs from 'node:fs';
import path from 'node:path';
import { splitInput, type Input } from '../model/inputs.ts';
import { memoized } from '../model/memoized.ts';
import { relativeTo } from '../model/paths.ts';
import { digestOf } from '../analysis/digest.ts';
import { Fingerprint, OUTLINE } from '../analysis/fingerprint.ts';
import type { Dependencies, Stamped } from './format.ts';
import { filesBelow } from './setup.ts';

const IMPORTS_BY_PATTERN = /\bimport\.meta\.glob|\brequire\.context\b|\bimport\(\s*`/;
/** The shell sets these anew for each command. */
const VOLATILE_VARIABLE = /^(?:_|SHLVL|OLDPWD|npm_.*)$/;

interface Module {
  print: Fingerprint;
  /** The files that an import of it could be resolved to instead, or that it imports by pattern. */
  neighbours: string;
}

function attempt<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

/** Watch mode would otherwise parse every test file again on each save. */
const prints = new Map<string, { text: string; print: Fingerprint }>();

function fingerprintOf(file: string, text: string): Fingerprint {
  if (prints.get(file)?.text !== text)
    prints.set(file, { text, print: new Fingerprint(file, text) });
  return prints.get(file)!.print;
}

export interface WorldFacts {
  root: string;
  /** When the run began to read the project. */
  startedAt: number;
  setupDigest: string;
  environment: NodeJS.ProcessEnv;
  /** The fingerprint of an instrumented file. */
  printOf(file: string): Fingerprint | undefined;
}

/** The project's files and the environment as they are in this run. */
export class World {
  readonly #facts: WorldFacts;
  readonly #namesIn = memoized((folder) => attempt(() => fs.readdirSync(folder).toSorted(), []));
  readonly #module = memoized((file) => this.#readModule(file));
  readonly #stateOf = memoized((input) => this.#readState(input as Input));

  constructor(facts: WorldFacts) {
    this.#facts = facts;
  }

  holds(dependencies: Stamped): boolean {
    return dependencies.digest === this.stamp(dependencies).digest;
  }

  stamp({ code, others }: Dependencies): Stamped {
    const modules = Object.entries(code).map(([file, bodies]) => {
      const { print, neighbours } = this.#module(file);
      return [
        file,
        neighbours,
        bodies === 'all' ? print.whole : [OUTLINE, ...bodies].map((part) => print.hashOf(part)),
      ].join();
    });
    const states = [
      this.#facts.setupDigest,
      ...modules.toSorted(),
      ...others.map((input) => input + this.#stateOf(input)),
    ];
    return { code, others, digest: digestOf(states.join('\n')) };
  }

  /** Returns a test of whether files are still as the run found them, so that it knows what the tests saw. */
  steadiness(): (dependencies: Dependencies) => boolean {
    const isSteady = memoized((file) =>
      attempt(() => {
        const stats = fs.statSync(this.#absolute(file));
        return stats.isDirectory() || stats.ctimeMs < this.#facts.startedAt;
      }, true),
    );
    return (dependencies) => filesOf(dependencies).every(isSteady);
  }

  #absolute(file: string): string {
    return path.resolve(this.#facts.root, file);
  }

  #readModule(file: string): Module {
    const absolute = this.#absolute(file);
    const text = attempt(() => fs.readFileSync(absolute, 'utf8'), '\0missing');
    const { dir, name } = path.parse(absolute);
    const namesakes = (folder: string, stem: string): string[] =>
      this.#namesIn(folder).filter((entry) => path.parse(entry).name === stem);
    const neighbours = [
      namesakes(dir, name),
      namesakes(path.join(dir, '__mocks__'), name),
      name === 'index'
        ? namesakes(path.dirname(dir), path.basename(dir)).filter(
            (entry) => entry !== path.basename(dir),
          )
        : [],
      IMPORTS_BY_PATTERN.test(text) ? this.#namesBelow(absolute, text) : [],
    ];
    return {
      print: this.#facts.printOf(file) ?? fingerprintOf(absolute, text),
      neighbours: neighbours.join('|'),
    };
  }

  /** The files in the folders that a module's path patterns start from. */
  #namesBelow(module: string, text: string): string[] {
    const starts = [...text.matchAll(/['"`](\.{0,2}\/[^'"`*${]*)[*${]/g)].map(([, start]) =>
      start!.replace(/[^/]*$/, ''),
    );
    const folders = starts.map((start) =>
      path.join(start.startsWith('/') ? this.#facts.root : path.dirname(module), start),
    );
    return folders
      .flatMap((folder) => filesBelow(folder))
      .map((file) => relativeTo(this.#facts.root, file));
  }

  #readState(input: Input): string {
    const [kind, name] = splitInput(input);
    const { environment } = this.#facts;
    const contentOf = (file: string): string =>
      attempt(
        () => (fs.statSync(file).isFile() ? digestOf(fs.readFileSync(file)) : 'no file'),
        'missing',
      );
    const target = this.#absolute(name);
    if (kind === 'file') return contentOf(target);
    if (kind === 'folder') return [contentOf(target), ...this.#namesIn(target)].join();
    if (kind === 'tree')
      return (
        filesBelow(target)
          .map((file) => relativeTo(target, file) + contentOf(file))
          .join() + contentOf(target)
      );
    const names =
      name === '*'
        ? Object.keys(environment).filter((each) => !VOLATILE_VARIABLE.test(each))
        : [name];
    return JSON.stringify(names.toSorted().map((each) => [each, environment[each]]));
  }
}

/** The modules and data files among some dependencies. */
export const filesOf = ({ code, others }: Dependencies): string[] => [
  ...Object.keys(code),
  ...others.map(splitInput).flatMap(([kind, name]) => (kind === 'file' ? [name] : [])),
];
