// A process that makes experiments with no runner, for test files that have no warm worker.
import fs from 'node:fs';
import path from 'node:path';
import { relativeTo } from '../../../model/paths.ts';
import { confinement, prepareConfinement } from '../../../worker/confinement.ts';
import { intercept } from '../../../worker/patch.ts';
import { Harness } from './harness.ts';
import type { Experiment } from './protocol.ts';

const [scratch = ''] = process.argv.slice(2);
const harness = new Harness(scratch);
const texts = new Map<string, string>(
  JSON.parse(fs.readFileSync(path.join(scratch, 'texts'), 'utf8')),
);
intercept(fs, 'readFileSync', (read, args) => {
  const name = typeof args[0] === 'string' ? relativeTo(process.cwd(), args[0]) : '';
  return texts.get(name) ?? read(...args);
});
prepareConfinement();
confinement.level = 'exits';

for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => {});
process.on('message', async ({ file, experiment }: { file: string; experiment: Experiment }) => {
  process.send?.(await harness.run(file, experiment));
});
