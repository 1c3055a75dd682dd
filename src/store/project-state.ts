import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '../config/project.ts';
import { namesOf, splitInput, type Input } from '../model/inputs.ts';
import { memoized } from '../model/memoized.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import { digestOf } from '../analysis/digest.ts';
import { Fingerprint, OUTLINE } from '../analysis/fingerprint.ts';
import type { Dependencies, HashedDependencies } from './format.ts';
import { changesCase, timesIn, variablesNamedIn } from './mentions.ts';
import { filesBelow, type Setup } from './setup.ts';

const IMPORTS_BY_PATTERN = /\bimport\.meta\.glob|\brequire\.context\b|\bimport\(\s*`/;
const MODULE = /\.(?:[cm]?[jt]sx?|json|vue|svelte)$/;
/** Variables that the shell or npm sets anew for each command. */
const VOLATILE_VARIABLE = /^(?:_|SHLVL|OLDPWD|npm_.*)$/;
/** Each package manager writes one of these at the end of an install. */
const INSTALL_MARKERS = [
  '.package-lock.json',
  '.modules.yaml',
  '.yarn-state.yml',
  '.yarn-integrity',
];

interface Module {
  print: Fingerprint;
  /** The files that an import of the module could resolve to instead, and its imports by pattern. */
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
  const known = prints.get(file);
  const print = known?.text === text ? known.print : new Fingerprint(file, text);
  prints.set(file, { text, print });
  return print;
}

export interface ProjectFacts {
  root: string;
  /** When the run began to read the project. */
  startedAt: number;
  setup: Setup;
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
  readonly #changesCase = memoized((file) => changesCase(this.#textOf(file)));
  readonly #variablesIn = memoized((file) => ({
    asSpelt: variablesNamedIn(this.#textOf(file), this.#variables, false),
    inAnyCase: variablesNamedIn(this.#textOf(file), this.#variables, true),
  }));
  readonly #timesIn = memoized((file) => timesIn(this.#textOf(file)));
  readonly #installedAt = memoized((folder) => {
    const marks = INSTALL_MARKERS.flatMap((name) => {
      const holder = findUp(folder, `node_modules/${name}`);
      return holder ? [changedAt(path.join(holder, 'node_modules', name))] : [];
    });
    return Math.max(0, ...marks);
  });
  readonly #variables: string[];

  constructor(facts: ProjectFacts) {
    this.#facts = facts;
    this.#variables = Object.keys(facts.environment).filter(
      (name) => !VOLATILE_VARIABLE.test(name),
    );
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
      this.#facts.setup.digest,
      ...modules.toSorted(),
      ...this.#statesOf({ code, others }),
    ];
    return { code, others, digest: digestOf(states.join('\n')) };
  }

  /**
   * The inputs other than code, each by a name for users and with a mark that shows most changes.
   * A mark is too short to give away a variable's value.
   */
  marksOf(dependencies: Dependencies): [name: string, mark: string][] {
    const states = [...this.#statesOf(dependencies), ...this.#facts.setup.states];
    return states.map(([name, state]) => [name, digestOf(state).slice(0, 2)]);
  }

  #statesOf(dependencies: Dependencies): [name: string, state: string][] {
    const listers = namesOf('variables', dependencies.others);
    const texts = [...filesOf(dependencies), ...listers];
    // What is done with a list of the variables cannot be seen, but code names those that it wants.
    const spelling = listers.some(this.#changesCase) ? 'inAnyCase' : 'asSpelt';
    const named = (listers.length > 0 ? [...texts, ...this.#facts.setup.files] : []).flatMap(
      (file) => this.#variablesIn(file)[spelling],
    );
    const variables = dependencies.others.includes('env:*') ? this.#variables : named;
    const inputs = new Set([
      ...dependencies.others,
      ...variables.toSorted().map((name): Input => `env:${name}`),
    ]);
    return [...inputs].flatMap((input): [string, string][] => {
      const [kind, name] = splitInput(input);
      if (kind === 'cached' || kind === 'variables') return [];
      if (kind === 'clock') return this.#readDates(filesOf(dependencies));
      const label =
        kind === 'env' ? `the variable ${name}` : kind === 'file' ? name : `the ${kind} ${name}`;
      return [[label, this.#stateOf(input)]];
    });
  }

  /** Tests that read the clock and hold a date depend on the day, and on each time that passes in it. */
  #readDates(files: string[]): [name: string, state: string][] {
    const now = this.#facts.startedAt;
    return files.toSorted().flatMap((file) => {
      const passed = this.#timesIn(file)?.filter((time) => time <= now).length;
      return passed === undefined
        ? []
        : [
            ['the date', new Date(now).toDateString()],
            [`the dates that have passed in ${file}`, `${passed}`],
          ];
    });
  }

  #textOf(file: string): string {
    return attempt(() => fs.readFileSync(this.#absolute(file), 'utf8'), '\0missing');
  }

  /** Changes when a file that could be imported as code comes or goes. */
  digestOfModuleNames(): string {
    const { root, outputs } = this.#facts;
    const modules = this.#entriesBelow(root).filter(
      (file) => MODULE.test(file) && !outputs.some((output) => file.startsWith(output + path.sep)),
    );
    return digestOf(modules.map((file) => file.slice(root.length)).join('\n'));
  }

  /** Returns a test that no file has changed since the run began, so that the tests saw this text. */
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
    const text = this.#textOf(file);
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
    const starts = [...text.matchAll(/['"`](\.{0,2}\/[^'"`*${]*)[*${]/g)].map(([, start = '']) =>
      start.replace(/[^/]*$/, ''),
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
    const { environment, root } = this.#facts;
    // A path into the project, as `PWD` is, moves with it.
    if (kind === 'env')
      return Object.hasOwn(environment, name)
        ? `=${environment[name]?.replaceAll(root, '\0')}`
        : '';
    const target = this.#absolute(name);
    if (kind === 'package') {
      // The lockfile stands for what was installed, but not for what a script has written since.
      const isInstalled = fs.existsSync(path.join(target, 'package.json'));
      const since = isInstalled ? this.#installedAt(path.dirname(target)) : 0;
      const written = filesBelow(target).filter((file) => changedAt(file) > since);
      return written.map((file) => relativeTo(target, file) + contentOf(file)).join();
    }
    if (kind === 'named') {
      // The root's own entry may be one that the search leaves out, such as `.git`.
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
}

/** Where a path links to, whether it is a file or a folder, and whether it can be executed. */
const entryAt = (file: string): string =>
  attempt(() => fs.readlinkSync(file), '') +
  attempt(() => ` ${fs.statSync(file).mode & (fs.constants.S_IFMT | 0o100)}`, '');

const changedAt = (file: string): number => attempt(() => fs.statSync(file).mtimeMs, 0);

const contentOf = (file: string): string =>
  attempt(() => (fs.statSync(file).isFile() ? digestOf(fs.readFileSync(file)) : ''), 'unreadable');

/** The modules and data files among some dependencies. */
export const filesOf = ({ code, others }: Dependencies): string[] =>
  Object.keys(code).concat(namesOf('file', others));
