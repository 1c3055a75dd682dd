import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { findUp } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { relativeTo } from '../model/paths.ts';

export function writeReport(file: string, text: string): void {
  const folder = path.dirname(file);
  try {
    // Only a folder of flipmut's own making is hidden from git.
    if (fs.mkdirSync(folder, { recursive: true }))
      fs.writeFileSync(path.join(folder, '.gitignore'), '*\n');
    writeFileAtomic.sync(file, text, { fsync: false });
  } catch (error) {
    throw new FlipmutError(
      `The report could not be written to ${file}: ${messageOf(error)}. Free some space, or choose another folder with --out.`,
    );
  }
}

/** The project's folder in its repository, since GitHub and GitLab take paths from the repository's root. */
export function repositoryPrefixOf(root: string): string {
  const { GITHUB_WORKSPACE, CI_PROJECT_DIR } = process.env;
  const top = findUp(root, '.git') ?? (GITHUB_WORKSPACE || CI_PROJECT_DIR || root);
  const prefix = relativeTo(top, root);
  return prefix === '' || prefix.startsWith('..') || path.isAbsolute(prefix) ? '' : `${prefix}/`;
}
