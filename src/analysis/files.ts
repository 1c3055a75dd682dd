import fs from 'node:fs';

export const isFile = (file: string): boolean => {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() === true;
  } catch {
    return false;
  }
};

/** Drops a byte order mark, so it is not for a source whose offsets matter. */
export const readText = (file: string): string => new TextDecoder().decode(fs.readFileSync(file));
