// Files in `.flipmut/` whose loss costs only time, so that any trouble with one is passed over.
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import writeFileAtomic from 'write-file-atomic';
import { readJson } from './config-file.ts';
import { makeStateFolder, STATE_FOLDER } from './project.ts';

export const sideFile = <Content>(name: string, shape: v.GenericSchema<unknown, Content>) => ({
  /** Undefined if the file is missing, damaged or of another shape. */
  read(root: string): Content | undefined {
    try {
      return v.parse(shape, readJson(path.join(root, STATE_FOLDER, name)));
    } catch {
      return undefined;
    }
  },
  write(root: string, content: Content): void {
    try {
      const file = path.join(makeStateFolder(root), name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      writeFileAtomic.sync(file, JSON.stringify(content), { fsync: false });
    } catch {
      // The store warns of a folder that cannot be written to.
    }
  },
});
