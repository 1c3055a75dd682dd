// Node's test runner starts each file as the main module of a process, and marks that process.
import fs from 'node:fs';
import { isMainThread } from 'node:worker_threads';

/** Whatever a test starts inherits the mark too, so it must also inherit the answer. */
const VARIABLE = 'FLIPMUT_NODE_TEST_FILE';

const main = process.argv[1] ?? '';
if (isMainThread && process.env['NODE_TEST_CONTEXT'] && fs.existsSync(main))
  process.env[VARIABLE] ??= fs.realpathSync.native(main);
const testFile = process.env[VARIABLE];

export const testFileOf = (): string | undefined => testFile;
