// How a process that is not a warm worker is told what to do, and how it
// reports back. Plain runs, reruns and the child processes of tests work this way.
import fs from 'node:fs';
import path from 'node:path';
import { getEnvironmentData } from 'node:worker_threads';
import type { GuardEvent, GuardOrder } from '../model/guard.ts';

const { closeSync, existsSync, openSync, readFileSync, renameSync, writeFileSync, writeSync } = fs;
const { parse, stringify } = JSON;

export const ORDER_VARIABLE = 'FLIPMUT_PLAIN_ORDER';
/** `--import` would change how Node loads the entry file, and does not reach a loader's thread. */
const PRELOAD = `--require ${JSON.stringify(path.join(import.meta.dirname, 'preload.cjs'))}`;

export interface PlainOrder {
  guard: GuardOrder;
  /** The process that this one must not outlive. */
  owner: number;
  /** The files whose reading is reported. */
  watched: string[];
  /** The text that every reader is to see in some of those files. */
  texts?: Record<string, string>;
  /** The same for texts that are in files already. */
  copies?: Record<string, string>;
  /** The process belongs to a test command. */
  isRunner?: boolean;
  /** Also reports the project's files that are read, and the use of the network. */
  reportsInputs?: boolean;
  /** The texts are instrumented, and what they reach is reported. */
  coverage?: { testFileProbe?: string };
  /** The texts are instrumented, and the mutant with this index is on. */
  mutant?: number;
  /** The process outlasts a run, and each run replaces the order. */
  rerun?: { hasTurn: boolean };
}

/** As saved, each text is in a file of its own, whose size and time then tell caches apart. */
export type SavedOrder = Omit<PlainOrder, 'texts'>;

export type PlainEvent =
  | GuardEvent
  | [type: 'read' | 'input', file: string]
  /** In a rerun: instrumented code ran with no run's switch, or a test used a server or a fixed port. */
  | [type: 'elsewhere' | 'server' | 'listens', address: string]
  /** A port that the process named, or one that the system picked for its own server. */
  | [type: 'port' | 'free port', port: number]
  /** The test file is empty where it is not known. */
  | [type: 'mutant' | 'probe', number: number, testFile: string, hits: number];

export function writeOrder(orderFile: string, { texts = {}, ...order }: PlainOrder): void {
  const copies = Object.entries(texts).map(([file, text], index) => {
    writeFileSync(`${orderFile}.${index}`, text);
    return [file, `${orderFile}.${index}`];
  });
  const saved: SavedOrder = {
    ...order,
    copies: { ...order.copies, ...Object.fromEntries(copies) },
  };
  // In one step, since a process may read the order at any time.
  writeFileSync(`${orderFile}.next`, stringify(saved));
  renameSync(`${orderFile}.next`, orderFile);
}

const ownOrderFile =
  (getEnvironmentData(ORDER_VARIABLE) as string | undefined) ?? process.env[ORDER_VARIABLE] ?? '';

export const hasOrder = (): boolean => existsSync(ownOrderFile);

/** The order that this process follows, as it is now. */
export const readOrder = (): SavedOrder => parse(readFileSync(ownOrderFile, 'utf8')) as SavedOrder;

export function report(event: PlainEvent): void {
  try {
    const log = openSync(`${ownOrderFile}.log`, 'a');
    writeSync(log, `${stringify(event)}\n`);
    closeSync(log);
  } catch {
    // This process has outlived flipmut.
  }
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

/** What the processes that follow an order have reported. */
export class EventLog {
  readonly #file: string;
  #bytesRead = 0;

  constructor(orderFile: string) {
    this.#file = `${orderFile}.log`;
  }

  readNew(): PlainEvent[] {
    if (!existsSync(this.#file)) return [];
    const bytes = readFileSync(this.#file);
    // The last line may be half written by a process that is still running.
    const end = bytes.lastIndexOf('\n') + 1;
    const lines = bytes.toString('utf8', this.#bytesRead, end).split('\n').slice(0, -1);
    this.#bytesRead = end;
    return [...new Set(lines)].map((line) => JSON.parse(line) as PlainEvent);
  }

  /** Also empties the log. */
  take(): PlainEvent[] {
    const events = this.readNew();
    fs.rmSync(this.#file, { force: true });
    this.#bytesRead = 0;
    return events;
  }
}

export const isGuardEvent = (event: PlainEvent): event is GuardEvent =>
  ['took', 'wrote', 'blocked'].includes(event[0]);

export const namedIn = (
  events: PlainEvent[],
  type: Extract<PlainEvent, [string, string]>[0],
): string[] => events.flatMap((event) => (event[0] === type ? [event[1] as string] : []));
