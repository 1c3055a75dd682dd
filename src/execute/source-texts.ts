// Other texts for the sources, for programs that read them from disk.
import fs from 'node:fs';
import path from 'node:path';
import { isComponent } from '../analysis/components.ts';
import type { RunRequest } from '../model/run.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';

const THROW = "throw new Error('flipmut: this file is loaded');\n";

/** Fails whoever runs the file, imports a name from it or looks for something in its text. */
export const brokenText = (file: string): string =>
  isComponent(file) ? `<script>${THROW}export default {};</script>\n` : THROW;

/** Instrumented text names a switch that no type checker in a build step knows. */
export const instrumentedText = ({
  file,
  code,
}: Pick<InstrumentedFile, 'file' | 'code'>): string =>
  isComponent(file) ? code : code.replace(/^\uFEFF?(#!.*\n)?/, '$1// @ts-nocheck\n');

export const probesOf = ({ coverageMap: { statementMap, fnMap } }: InstrumentedFile): number[] =>
  [...Object.keys(statementMap), ...Object.keys(fnMap)].map(Number);

/** Writes one file for each source into a new folder, for child processes to be served from. */
export function writeForChildren(
  sources: Map<string, InstrumentedFile>,
  scratch: string,
  textOf: (source: InstrumentedFile) => string,
): NonNullable<RunRequest['forChildren']> {
  const folder = fs.mkdtempSync(path.join(scratch, 'texts-'));
  return Object.fromEntries(
    [...sources].map(([name, source], at) => {
      const file = path.join(folder, `${at}`);
      const probes = probesOf(source).toSorted((a, b) => a - b);
      fs.writeFileSync(file, textOf(source));
      return [name, { file, probes: [probes[0] ?? 0, probes.at(-1) ?? -1] }];
    }),
  );
}
