// Files in `.flipmut/` whose loss costs only time, so that any trouble with one is passed over.
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from '../config/config-file.ts';
import { makeStateFolder, STATE_FOLDER } from '../config/project.ts';

export interface SideFile<Content> {
  /** Undefined if the file is missing, damaged or of another shape. */
  read(root: string): Content | undefined;
  write(root: string, content: Content): void;
}

export const sideFile = <Content>(
  name: string,
  shape: v.GenericSchema<unknown, Content>,
): SideFile<Content> => ({
  read(root) {
    try {
      return v.parse(shape, readJson(path.join(root, STATE_FOLDER, name)));
    } catch {
      return undefined;
    }
  },
  write(root, content) {
    try {
      const file = path.join(makeStateFolder(root), name);
      writeFileAtomic.sync(file, JSON.stringify(content), { fsync: false });
    } catch {
      // The store warns of a folder that cannot be written to.
    }
  },
});
