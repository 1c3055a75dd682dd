import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError } from '../model/errors.ts';
import { isWithin, relativeTo } from '../model/paths.ts';
import type { RunResult } from '../model/result.ts';
import type { Settings } from './options.ts';

export const NO_GATE = { threshold: undefined, folderThresholds: undefined, onlyNew: undefined };

/** Refuses a folder that the project does not have, since its threshold could never fail. */
export function gateSettingsOf(
  { onlyNew, folderThresholds }: Settings,
  root: string,
): Pick<RunResult, 'onlyNew' | 'folderThresholds'> {
  const folders = Object.entries(folderThresholds ?? {}).map(([given, threshold]) => {
    const folder = path.resolve(root, given.replaceAll('\\', '/').replace(/\/\*\*(?:\/\*)?$/, ''));
    if (!fs.existsSync(folder) || !isWithin(root, folder))
      throw new FlipmutError(
        `--folder-thresholds names "${given}", but ${root} has no such folder or file.`,
      );
    return [relativeTo(root, folder) || '.', threshold] as const;
  });
  return { onlyNew, folderThresholds: folderThresholds && Object.fromEntries(folders) };
}
