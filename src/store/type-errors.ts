// What `--typecheck` has found, for as long as a program's files stay the same.
import * as v from 'valibot';
import type { KnownAnswers } from '../typecheck/mutants.ts';
import { sideFile } from './side-file.ts';

const FILE = sideFile<KnownAnswers>(
  'typecheck.json',
  v.record(v.string(), v.object({ digest: v.string(), answers: v.record(v.string(), v.string()) })),
);

export const readTypeErrors = (root: string): KnownAnswers => FILE.read(root) ?? {};
export const writeTypeErrors = FILE.write;
