// What `--typecheck` has found, for as long as a program's files stay the same. Losing it costs only time.
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../config/config-file.ts';
import { makeStateFolder, STATE_FOLDER } from '../config/project.ts';
import type { KnownAnswers } from '../typecheck/mutants.ts';

const NAME = 'typecheck.json';
const FORMAT = v.record(
  v.string(),
  v.object({ digest: v.string(), answers: v.record(v.string(), v.string()) }),
);

export function readTypeErrors(root: string): KnownAnswers {
  try {
    return v.parse(FORMAT, readJson(path.join(root, STATE_FOLDER, NAME)));
  } catch {
    return {};
  }
}

export function writeTypeErrors(root: string, known: KnownAnswers): void {
  try {
    const file = path.join(makeStateFolder(root), NAME);
    writeFileAtomic.sync(file, JSON.stringify(known), { fsync: false });
  } catch {
    // The store warns of a folder that cannot be written to.
  }
}
