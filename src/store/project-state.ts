import fs from 'node:fs';
import path from 'node:path';
import { namesOf, splitInput, type Input } from '../model/inputs.ts';
import { memoized } from '../model/memoized.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import { digestOf } from '../analysis/digest.ts';
import { Fingerprint, OUTLINE } from '../analysis/fingerprint.ts';
import type { Dependencies, HashedDependencies } from './format.ts';
import { filesBelow } from './setup.ts';

const IMPORTS_BY_PATTERN = /\bimport\.meta\.glob|\brequire\.context\b|\bimport\(\s*`/;
const MODULE = /\.(?:[cm]?[jt]sx?|json|vue|svelte)$/;
/** Variables that the shell or npm sets anew for each command. */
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

export interface ProjectFacts {
  root: string;
  /** When the run began to read the project. */
  startedAt: number;
  setupDigest: string;
  /** The folders that flipmut writes to, which are there on the second run and not on the first. */
  outputs: string[];
  environment: NodeJS.ProcessEnv;
  /** The fingerprint of an instrumented file. */
  printOf(file: string): Fingerprint | undefined;
}

/** The project's files and the environment as they are in this run. */
export class ProjectState {
  readonly #facts: ProjectFacts;
  readonly #namesIn = memoized((folder) =>
    attempt(() => fs.readdirSync(folder).toSorted(), []).filter(
      (name) => !this.#holdsOnlyOutput(path.join(folder, name)),
    ),
  );
  readonly #entriesBelow = memoized((folder) => filesBelow(folder, '**', false));
  readonly #module = memoized((file) => this.#readModule(file));
  readonly #stateOf = memoized((input) => this.#readState(input as Input));

  constructor(facts: ProjectFacts) {
    this.#facts = facts;
  }

  isUnchanged(dependencies: HashedDependencies): boolean {
    return dependencies.digest === this.withDigest(dependencies).digest;
  }

  withDigest({ code, others }: Dependencies): HashedDependencies {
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

  /** Changes when a file that could be imported as code comes or goes. */
  digestOfModuleNames(): string {
    const { root, outputs } = this.#facts;
    const modules = this.#entriesBelow(root).filter(
      (file) => MODULE.test(file) && !outputs.some((output) => file.startsWith(output + path.sep)),
    );
    return digestOf(modules.map((file) => file.slice(root.length)).join('\n'));
  }

  /** Returns a test of whether no file has changed since the run began. Else the tests saw other text. */
  unchangedSinceStart(): (dependencies: Dependencies) => boolean {
    const isUnchanged = memoized((file) =>
      attempt(() => {
        const stats = fs.statSync(this.#absolute(file));
        return stats.isDirectory() || stats.ctimeMs < this.#facts.startedAt;
      }, true),
    );
    return (dependencies) => filesOf(dependencies).every(isUnchanged);
  }

  #absolute(file: string): string {
    return path.resolve(this.#facts.root, file);
  }

  #holdsOnlyOutput(entry: string): boolean {
    const { outputs } = this.#facts;
    if (outputs.includes(entry)) return true;
    return outputs.some((output) => isWithin(entry, output)) && this.#namesIn(entry).length === 0;
  }

  #namesakes(folder: string, stem: string): string[] {
    return this.#namesIn(folder).filter((entry) => path.parse(entry).name === stem);
  }

  #readModule(file: string): Module {
    const absolute = this.#absolute(file);
    const text = attempt(() => fs.readFileSync(absolute, 'utf8'), '\0missing');
    const { dir, name } = path.parse(absolute);
    const neighbours = [
      this.#namesakes(dir, name),
      this.#namesakes(path.join(dir, '__mocks__'), name),
      name === 'index'
        ? this.#namesakes(path.dirname(dir), path.basename(dir)).filter(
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
    if (kind === 'cached') return '';
    if (kind === 'env') return this.#readVariables(name);
    const target = this.#absolute(name);
    if (kind === 'named') {
      const { root } = this.#facts;
      // The one in the root may be of a kind that the search leaves out, as `.git` is.
      const found = [
        target,
        ...this.#entriesBelow(root).filter((file) => path.basename(file) === name),
      ];
      return found.map((file) => relativeTo(root, file) + entryAt(file)).join();
    }
    if (kind === 'entry') return entryAt(target);
    if (kind === 'folder') return [entryAt(target), ...this.#namesIn(target)].join();
    if (kind === 'import') {
      const { dir, name: stem, base } = path.parse(target);
      const found = [stem, base].map((each) => this.#namesakes(dir, each));
      return [...found, this.#namesakes(target, 'index')].join('|');
    }
    const below = kind === 'tree' ? filesBelow(target) : [];
    return [target, ...below]
      .filter((file) => !this.#facts.outputs.some((output) => isWithin(output, file)))
      .map((file) => relativeTo(target, file) + entryAt(file) + contentOf(file))
      .join();
  }

  #readVariables(name: string): string {
    const { environment, root } = this.#facts;
    const names =
      name === '*'
        ? Object.keys(environment).filter((each) => !VOLATILE_VARIABLE.test(each))
        : [name];
    // A path into the project, as `PWD` is, moves with it.
    const valueOf = (each: string): string | undefined =>
      Object.hasOwn(environment, each) ? environment[each]?.replaceAll(root, '\0') : undefined;
    return JSON.stringify(names.toSorted().map((each) => [each, valueOf(each)]));
  }
}

/** Where a path links to, whether it is a file or a folder, and whether it can be executed. */
const entryAt = (file: string): string =>
  attempt(() => fs.readlinkSync(file), '') +
  attempt(() => ` ${fs.statSync(file).mode & (fs.constants.S_IFMT | 0o100)}`, '');

const contentOf = (file: string): string =>
  attempt(() => (fs.statSync(file).isFile() ? digestOf(fs.readFileSync(file)) : ''), 'unreadable');

/** The modules and data files among some dependencies. */
export const filesOf = ({ code, others }: Dependencies): string[] =>
  Object.keys(code).concat(namesOf('file', others));
