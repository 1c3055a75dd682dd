// What the commands that read the standing report share.
import fs from 'node:fs';
import path from 'node:path';
import { settingsFrom } from '../config/options.ts';
import { locateProject } from '../config/session.ts';
import { FlipmutError } from '../model/errors.ts';
import type { Location } from '../model/mutant.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import { readReport, REPORT_NAME } from '../report/json.ts';
import { readStanding, standingOfReport, type Standing } from '../report/standing.ts';
import type { Arguments } from './arguments.ts';

/** Undefined before the first run. */
export async function standingOf({ options: given }: Arguments): Promise<Standing | undefined> {
  const { root, fromFile, options } = await locateProject(process.cwd(), given);
  const standing = readStanding(root, fromFile, options);
  if (standing) return standing;
  for (const { out } of [settingsFrom(fromFile, options), settingsFrom(fromFile)]) {
    const saved = readReport(path.resolve(root, out, REPORT_NAME));
    if (saved) return standingOfReport(root, saved, fromFile, options);
  }
  return undefined;
}

export async function requireStanding(args: Arguments): Promise<Standing> {
  const standing = await standingOf(args);
  if (!standing) throw new FlipmutError('No run is remembered yet. Run flipmut first.');
  return standing;
}

/** `FILE:LINE`, also with the column that a terminal's link has, or with a last line. */
export const PLACE = /^(.+?):(\d+)(?::\d+|-(\d+))?$/s;

export type Place = (item: { file: string; location: Location }) => boolean;

/** Turns a file or folder, with or without lines, into a test of what overlaps it. */
export function placeFrom(root: string, word: string): Place {
  const [, name = word, first, last = first] = PLACE.exec(word) ?? [];
  const target = [process.cwd(), root]
    .map((folder) => path.resolve(folder, name.replaceAll('\\', '/')))
    .find((candidate) => fs.existsSync(candidate));
  if (!target) throw new FlipmutError(`There is no file or folder "${name}".`);
  const real = fs.realpathSync.native(target);
  if (first && (Number(first) < 1 || Number(first) > Number(last)))
    throw new FlipmutError(`"${word}" names no line. Write FILE:LINE, counting from 1.`);
  if (!isWithin(root, real))
    throw new FlipmutError(`${relativeTo(root, real)} is outside the project at ${root}.`);
  return ({ file, location: { start, end } }) =>
    isWithin(real, path.join(root, file)) &&
    (!first || (start.line <= Number(last) && Number(first) <= end.line));
}
