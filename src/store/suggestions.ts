// What `suggest` and `accept` remember. Reports read this too, so it loads nothing heavy.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { digestOf } from '../analysis/digest.ts';
import { readJson } from '../config/config-file.ts';
import { makeStateFolder, STATE_FOLDER } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { SEVERITIES, type Finding } from '../model/finding.ts';
import { memoized } from '../model/memoized.ts';

const VERSION = 2;
/** Version 2 only adds to what version 1 could hold. */
const READABLE = [1, VERSION];
export const CAVEAT = "A proposed test records today's behaviour, which may be a bug.";

const strings = v.array(v.string());
/** By the file's path from the root. */
const hashes = v.record(v.string(), v.string());
const mutant = {
  id: v.string(),
  file: v.string(),
  line: v.number(),
  operator: v.string(),
  functionName: v.string(),
  severity: v.picklist(SEVERITIES),
  diff: v.object({ removed: strings, added: strings }),
};

const PROPOSAL = v.object({
  id: v.string(),
  title: v.string(),
  /** Where `accept` puts it, from the root. */
  file: v.string(),
  /** The test as it will be, or from a generator a whole file. */
  test: v.string(),
  /** The first two start from a test of the project, and edit its file. */
  origin: v.picklist(['assertion', 'variation', 'search', 'generator']),
  /** The offsets are those of the file's text whose hash is in `sources`. */
  edits: v.optional(v.array(v.object({ start: v.number(), end: v.number(), text: v.string() }))),
  imports: v.array(
    v.object({
      local: v.string(),
      imported: v.string(),
      specifier: v.string(),
      by: v.picklist(['import', 'require']),
    }),
  ),
  /** What a new file starts with. */
  header: v.string(),
  layout: v.object({ quote: v.string(), semicolons: v.boolean(), indent: v.string() }),
  kills: v.array(v.object(mutant)),
  /** The sources that it was proven on. */
  sources: hashes,
});

const STATE = v.object({
  version: v.picklist(READABLE),
  proposals: v.array(PROPOSAL),
  rejections: v.array(v.object({ id: v.string(), mutants: strings, sources: hashes })),
  attempts: v.array(
    v.object({
      ...mutant,
      sources: hashes,
      /** `unfinished` means that the budget ran out first. */
      outcome: v.picklist(['hard', 'skipped', 'unfinished']),
      /** The inputs that were made for it, and all that were run with and without it. */
      inputs: v.number(),
      compared: v.number(),
      reason: v.string(),
      /** For a generator. Absent where version 1 made the attempt, without the project's tests. */
      hints: v.optional(
        v.object({
          nearestTest: v.nullable(
            v.object({ file: v.string(), title: v.string(), source: v.string() }),
          ),
          differingValues: v.array(v.looseObject({ expression: v.string() })),
        }),
      ),
    }),
  ),
});

export type State = v.InferOutput<typeof STATE>;
export type Proposal = State['proposals'][number];
export type Attempt = State['attempts'][number];
export type MutantNote = Proposal['kills'][number];

const fileOf = (root: string): string =>
  path.join(root, STATE_FOLDER, 'suggestions', 'suggestions.json');

/** flipmut 0.1 stored SHA-1 hashes, which are 40 characters long. */
const matches = (text: string, stored: string): boolean =>
  stored === (stored.length === 40 ? hash('sha1', text) : digestOf(text));

/** Returns a function that names the first of some sources that is no longer as it was. */
export function changeDetector(
  root: string,
): (item: Pick<Proposal, 'sources'>) => string | undefined {
  const textOf = memoized((file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : ''));
  return ({ sources }) =>
    Object.keys(sources).find((file) => !matches(textOf(path.join(root, file)), sources[file]!));
}

export function readState(root: string): State {
  const file = fileOf(root);
  if (!fs.existsSync(file))
    return { version: VERSION, proposals: [], rejections: [], attempts: [] };
  try {
    const data = readJson(file) as { version?: unknown } | null;
    if (typeof data?.version === 'number' && !READABLE.includes(data.version))
      throw new Error('another version of flipmut wrote it');
    return v.parse(STATE, data);
  } catch (error) {
    throw new FlipmutError(
      `${file} cannot be read: ${messageOf(error)}. Delete it and run "flipmut suggest" again.`,
    );
  }
}

export function makeFolder(root: string): string {
  const folder = path.join(makeStateFolder(root), 'suggestions');
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/** Reads just before it writes, so that a long search does not undo a rejection made meanwhile. */
export function updateState(root: string, change: (state: State) => void): void {
  const state = readState(root);
  change(state);
  makeFolder(root);
  writeFileAtomic.sync(fileOf(root), JSON.stringify({ ...state, version: VERSION }, undefined, 2));
}

/** For reports, which a damaged file must not stop. `suggest` and `accept` explain it. */
function current<Item extends Pick<Proposal, 'sources'>>(
  root: string,
  choose: (state: State) => Item[],
): Item[] {
  try {
    const changeIn = changeDetector(root);
    return choose(readState(root)).filter((item) => !changeIn(item));
  } catch (error) {
    if (error instanceof FlipmutError) return [];
    throw error;
  }
}

/** The proposals that await approval, and whose sources have not changed. */
export const pendingProposals = (root: string): Proposal[] =>
  current(root, ({ proposals }) => proposals);

/** The pending proposals that close one of a run's gaps. */
export function proposalsFor(root: string, findings: Finding[]): Proposal[] {
  const undetected = new Set(findings.flatMap(({ mutants }) => mutants));
  return pendingProposals(root).filter(({ kills }) => kills.some(({ id }) => undetected.has(id)));
}

/** The mutants that a full search did not kill, in code that has not changed since. */
export const hardToKill = (root: string): Attempt[] =>
  current(root, ({ attempts }) => attempts.filter(({ outcome }) => outcome === 'hard'));
