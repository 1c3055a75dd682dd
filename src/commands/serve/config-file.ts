import path from 'node:path';
import { isFile } from '../../analysis/files.ts';
import { configFileIn, readConfigFile } from '../../config/config-file.ts';
import { findRoot } from '../../config/project.ts';
import type { SessionRequest } from '../../config/session.ts';
import { FlipmutError } from '../../model/errors.ts';
import { strykerMigration } from '../init/stryker-config.ts';

/** Adds the config file that a client names: flipmut's, the runner's, or still StrykerJS's. */
export async function withConfigFile(
  request: SessionRequest,
  file: string | undefined,
): Promise<SessionRequest> {
  if (!file) return request;
  if (!isFile(file)) throw new FlipmutError(`The config file ${file} does not exist.`);
  const [root, name] = [findRoot(request.cwd), path.basename(file)];
  if (/^\.?stryker\b/.test(name)) {
    // Once `init` has carried it over, the user's changes go to the new file.
    if (configFileIn(root)) return request;
    return { ...request, fileOptions: (await strykerMigration(root, file))?.options };
  }
  if (/^(?:vite|vitest|jest)\b/.test(name))
    return { ...request, options: { config: file, ...request.options } };
  return { ...request, fileOptions: await readConfigFile(path.dirname(file), name) };
}
