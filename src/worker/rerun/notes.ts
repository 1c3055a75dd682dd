// Guards the Node processes of a rerun worker, and notes what the switch beside the tests cannot see.
import fs from 'node:fs';
import type { GuardEvent, GuardOrder } from '../../model/guard.ts';
import { SWITCH } from '../../model/switch-name.ts';
import { Databases } from '../databases.ts';
import { nameOf, onEntryPoints } from '../entry-points.ts';
import { refusal } from '../file-guard.ts';
import { Guard } from '../guard.ts';
import { Switch } from '../switch.ts';
import { RERUN_VARIABLE } from './driver.ts';

const { openSync, readFileSync, writeSync } = fs;
const { parse, stringify } = JSON;

/** Names the file that holds the `Rules` of the run under way. Notes go to the file beside it. */
export const RULES_VARIABLE = 'FLIPMUT_RERUN_RULES';
export const notesFileOf = (rulesFile: string): string => `${rulesFile}.notes`;
const rulesFile = process.env[RULES_VARIABLE] ?? '';

export interface Rules {
  guard: GuardOrder;
  /** No other worker is using a server or a fixed port. */
  hasTurn: boolean;
}

/** `elsewhere` is instrumented code in another process or thread, or in the runner's own. */
export type Note = GuardEvent | [type: 'elsewhere' | 'port' | 'server', what: string];

let descriptor = -1;
const note = (event: Note): void => void writeSync(descriptor, `${stringify(event)}\n`);
const rules = (): Rules => parse(readFileSync(rulesFile, 'utf8')) as Rules;

export function guardTests(): void {
  const guard = new Guard(rules().guard, note);
  // The process may outlast a run.
  Object.defineProperty(guard, 'order', { get: () => rules().guard });
  new Databases(([file]) => {
    if (file && !guard.mayChange(file, 'write')) throw refusal('open', file);
    return false;
  });
  const claim = (event: Note): void => {
    note(event);
    if (!rules().hasTurn)
      throw new Error('flipmut starts this run again, once no other uses a port or server');
  };
  onEntryPoints({
    connect: (_socket, address) => claim(['server', nameOf(address)]),
    listen: (_server, address) => 'port' in address && address.port > 0 && claim(['port', '']),
  });
}

export function watchProcess(): void {
  if (!rulesFile) return;
  descriptor = openSync(notesFileOf(rulesFile), 'a');
  // Instrumented code that finds no switch of a run gets one with no mutant on.
  let idle: Switch | undefined;
  const get = (): Switch => (idle ??= (note(['elsewhere', '']), new Switch()));
  Object.defineProperty(globalThis, SWITCH, { configurable: true, get });
  // The runner's main process has servers and programs of its own, such as a browser.
  if (!process.env[RERUN_VARIABLE]) guardTests();
}
