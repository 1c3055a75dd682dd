import fs from 'node:fs';
import path from 'node:path';
import { inert } from '../../../report/inert.ts';

const LOG_FILE = '.tdd-loop.log';

export function appendToLog(root: string, iteration: number, messages: string[]): void {
  // Local time, as `date` gives it. The Swedish format is `2024-12-31 23:59:59`.
  const prefix = `[${new Date().toLocaleString('sv-SE')}] [ITER ${iteration}] [reviewer]`;
  fs.appendFileSync(
    path.join(root, LOG_FILE),
    messages.map((message) => `${prefix} ${inert(message)}\n`).join(''),
  );
}
