import path from 'node:path';
import { FlipmutError, messageOf } from '../../../model/errors.ts';
import { parseRequirement, type Requirement } from './requirement.ts';
import { readText } from '../../../analysis/files.ts';

export function readRequirement(cwd: string, file: string): Requirement {
  let text: string;
  try {
    text = readText(path.resolve(cwd, file));
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new FlipmutError(
      `The requirement ${file} ${isMissing ? 'does not exist.' : `could not be read: ${messageOf(error)}`}`,
    );
  }
  const requirement = parseRequirement(file, text);
  if (!requirement.wanted.trim())
    throw new FlipmutError(`The requirement ${file} is empty. Say in it what the code must do.`);
  return requirement;
}
