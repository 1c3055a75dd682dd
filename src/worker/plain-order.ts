// How a process that is not instrumented is told to see one edit, and how it reports back. Both
// `verify` and the child processes of tests work this way.
import fs from 'node:fs';
import type { GuardOrder } from '../model/journal.ts';

const { readFileSync, existsSync } = fs;

export const ORDER_VARIABLE = 'FLIPMUT_PLAIN_ORDER';
const PLAIN_PRELOAD = new URL('plain-preload.js', import.meta.url).href;

export interface PlainOrder {
  guard: GuardOrder;
  /** The process that this one must not outlive. */
  owner: number;
  /** The file to which each watched file is added when it is read. */
  log: string;
  /** The files whose reading is reported. */
  watched: string[];
  /** A file's whole text, as every reader is to see it. */
  edited?: { path: string; text: string };
  /** More such texts, by path. Their files must be among the watched. */
  overlays?: Record<string, string>;
  /** The process is a test runner, which is to save no snapshot. */
  isRunner?: boolean;
}

/** The environment that makes a Node process, and its descendants, follow an order file. */
export function withOrder(env: NodeJS.ProcessEnv, orderFile: string): NodeJS.ProcessEnv {
  const options = env['NODE_OPTIONS'] ?? '';
  const NODE_OPTIONS = options.includes(PLAIN_PRELOAD)
    ? options
    : `--import=${PLAIN_PRELOAD} ${options}`;
  // Node passes inherited variables on too.
  const all: NodeJS.ProcessEnv = {};
  for (const name in env) all[name] = env[name];
  return { ...all, NODE_OPTIONS, [ORDER_VARIABLE]: orderFile };
}

export function readSources(log: string): string[] {
  if (!existsSync(log)) return [];
  // The last line is empty, or half written by a process that is still running.
  const lines = readFileSync(log, 'utf8').split('\n').slice(0, -1);
  return [...new Set(lines)].map((line) => JSON.parse(line) as string);
}
