// What the processes of a rerun worker do that the switch beside the tests cannot see.
import fs from 'node:fs';
import { SWITCH } from '../../model/switch-name.ts';
import { nameOf, onEntryPoints } from '../entry-points.ts';
import { Switch } from '../switch.ts';

const { appendFileSync, existsSync } = fs;

export const NOTES_VARIABLE = 'FLIPMUT_RERUN_NOTES';
const notesFile = process.env[NOTES_VARIABLE] ?? '';

export interface Notes {
  /** Instrumented code ran in another process or thread, or in the runner's own. */
  ranElsewhere?: true;
  hasFixedPort?: true;
  /** The address of a server in another process. */
  server?: string;
}

const note = (notes: Notes): void => appendFileSync(notesFile, `${JSON.stringify(notes)}\n`);

/** This file exists while the worker may use servers and fixed ports. */
export const turnFileOf = (notes: string): string => `${notes}.turn`;

/** Instrumented code that finds no switch of a run gets one with no mutant on. */
export function watchStrayCode(): void {
  let idle: Switch | undefined;
  const get = (): Switch => (idle ??= (note({ ranElsewhere: true }), new Switch()));
  Object.defineProperty(globalThis, SWITCH, { configurable: true, get });
}

export function watchNetwork(): void {
  const claim = (notes: Notes): void => {
    note(notes);
    if (!existsSync(turnFileOf(notesFile)))
      throw new Error('flipmut starts this run again, once no other uses a port or server');
  };
  onEntryPoints({
    connect: (_socket, address) => claim({ server: nameOf(address) }),
    listen: (_server, address) =>
      'port' in address && address.port > 0 && claim({ hasFixedPort: true }),
  });
}
