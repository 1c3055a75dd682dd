import fs from 'node:fs';
import path from 'node:path';
import { inert } from '../../../report/inert.ts';

const LOG_FILE = '.tdd-loop.log';

/** In local time, as `date` gives it to the loop's other parts. */
function timestamp(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 19)
    .replace('T', ' ');
}

export function appendToLog(root: string, iteration: number, messages: string[]): void {
  const prefix = `[${timestamp()}] [ITER ${iteration}] [reviewer]`;
  fs.appendFileSync(
    path.join(root, LOG_FILE),
    messages.map((message) => `${prefix} ${inert(message)}\n`).join(''),
  );
}
