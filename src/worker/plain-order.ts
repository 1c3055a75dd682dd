// How a process that is not a warm worker is told to see other text in some files, and how it
// reports back. Plain runs and the child processes of tests work this way.
import fs from 'node:fs';
import path from 'node:path';
import type { GuardOrder } from '../model/journal.ts';

const { readFileSync, writeFileSync, existsSync } = fs;

export const ORDER_VARIABLE = 'FLIPMUT_PLAIN_ORDER';
/** `--import` would change how Node loads the entry file, and does not reach a loader's thread. */
const PRELOAD = `--require ${JSON.stringify(path.join(import.meta.dirname, 'plain-preload.js'))}`;

export interface PlainOrder {
  guard: GuardOrder;
  /** The process that this one must not outlive. */
  owner: number;
  /** The files whose reading is reported. */
  watched: string[];
  /** The text that every reader is to see in some of those files. */
  texts: Record<string, string>;
  /** The process belongs to a test command, which is to save no snapshot. */
  isRunner?: boolean;
  /** Also reports the project's files that are read, and the use of the network. */
  reportsInputs?: boolean;
  /** The texts are instrumented, and what they reach is reported. */
  coverage?: { testFileProbe?: string };
}

/** As it is saved: each text is in a file of its own, whose size and time then tell caches apart. */
export type SavedOrder = Omit<PlainOrder, 'texts'> & {
  copies: Record<string, string>;
  log: string;
};

export type PlainEvent =
  | [type: 'read' | 'input', file: string]
  /** A port that it named, or one that the system picked for its own server. */
  | [type: 'port' | 'free port', port: number]
  /** The test file is empty where it is not known. */
  | [type: 'mutant' | 'probe', number: number, testFile: string, hits: number];

export function writeOrder(orderFile: string, { texts, ...order }: PlainOrder): void {
  const copies = Object.entries(texts).map(([file, text], index) => {
    writeFileSync(`${orderFile}.${index}`, text);
    return [file, `${orderFile}.${index}`];
  });
  const saved: SavedOrder = {
    ...order,
    copies: Object.fromEntries(copies),
    log: `${orderFile}.log`,
  };
  writeFileSync(orderFile, JSON.stringify(saved));
}

/** The environment that makes a Node process, and its descendants, follow an order file. */
export function withOrder(env: NodeJS.ProcessEnv, orderFile: string): NodeJS.ProcessEnv {
  const options = env['NODE_OPTIONS'] ?? '';
  // Yarn's resolver must patch `fs` before Node's module loader, which the preload starts, copies it.
  const resolver = /--require (?:"[^"]*\.pnp\.cjs"|\S*\.pnp\.cjs)/.exec(options)?.[0] ?? '';
  const NODE_OPTIONS = options.includes(PRELOAD)
    ? options
    : `${resolver} ${PRELOAD} ${options}`.trim();
  // Node passes inherited variables on too.
  const all: NodeJS.ProcessEnv = {};
  for (const name in env) all[name] = env[name];
  return { ...all, NODE_OPTIONS, [ORDER_VARIABLE]: orderFile };
}

export function readEvents(orderFile: string): PlainEvent[] {
  if (!existsSync(`${orderFile}.log`)) return [];
  // The last line is empty, or half written by a process that is still running.
  const lines = readFileSync(`${orderFile}.log`, 'utf8').split('\n').slice(0, -1);
  return [...new Set(lines)].map((line) => JSON.parse(line) as PlainEvent);
}

export const filesIn = (events: PlainEvent[], type: 'read' | 'input'): string[] =>
  events.flatMap((event) => (event[0] === type ? [event[1] as string] : []));
