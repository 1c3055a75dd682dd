// The rerun tier's part in the runner's main process, which stays and runs test files on request.
import { on } from 'node:events';
import net from 'node:net';
import type { TestError, TestRecord } from '../../model/run.ts';
import type { TestFile } from '../../model/test-file.ts';
import { onMessage, send } from '../messages.ts';
import { dieWith } from '../watchdog.ts';
import type { RealmOrder, RealmReport } from './realm.ts';

/** Holds a `Rendezvous` as JSON, and turns a plain command into a rerun worker. */
export const RERUN_VARIABLE = 'FLIPMUT_RERUN';

export interface Rendezvous {
  address: string;
  /** The process that the runner must not outlive. */
  owner: number;
  scratchDirectory: string;
  /** What the tests get beyond the runner's own variables. */
  testVariables: Record<string, string>;
}

export interface RerunOrder extends RealmOrder {
  files: string[];
  project: string;
  /** The full names of the tests to run, and of those to leave out. */
  only?: string[];
  skip: string[];
  bails: boolean;
}

export interface RerunTest extends Omit<TestRecord, 'key'> {
  file: string;
  /** What the realm calls the test. */
  id: string;
  error?: TestError;
}

export interface RerunResult {
  tests: RerunTest[];
  /** The failures that belong to no test. */
  errors: TestError[];
  /** A report for each test file that has loaded. */
  reports: RealmReport[];
  inBrowser?: boolean;
  /** The run has left something going in the runner's process, which may fail the user's command. */
  hasLeftovers?: boolean;
  /** Only a new process can make the next run. */
  isUsedUp?: boolean;
}

export interface Listing {
  files: TestFile[];
}

export type RerunAnswer = RerunResult & { residentBytes: number };

/** Takes the variable away, since a runner that a test starts is not the one that was meant. */
export function takeRendezvous(): Rendezvous | undefined {
  const text = process.env[RERUN_VARIABLE];
  delete process.env[RERUN_VARIABLE];
  return text ? (JSON.parse(text) as Rendezvous) : undefined;
}

/** The runner's filter on names for an order. Runners join the parts of a name in two ways. */
export function namePatternOf({ only, skip }: RerunOrder, own = ''): string | undefined {
  if (!only && skip.length === 0) return own || undefined;
  const literal = (name: string): string =>
    name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' > ', '(?: > | )');
  const anyOf = (names: string[]): string => `\\s*(?:${names.map(literal).join('|')})$`;
  return `^(?!${anyOf(skip)})${only ? `(?=${anyOf(only)})` : ''}[^]*?(?:${own})`;
}

/** Settles when the engine has no more orders. */
export async function serveReruns(
  { address, owner }: Rendezvous,
  listing: Listing,
  run: (order: RerunOrder) => Promise<RerunResult>,
): Promise<void> {
  dieWith(owner);
  const socket = net.connect(address);
  onMessage(socket, (order) => socket.emit('order', order));
  send(socket, listing);
  for await (const [order] of on(socket, 'order', { close: ['close'] })) {
    const result = await run(order as RerunOrder);
    send<RerunAnswer>(socket, { ...result, residentBytes: process.memoryUsage.rss() });
  }
}
