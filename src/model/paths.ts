import path from 'node:path';

export const isDependencyPath = (file: string): boolean => /[\\/]node_modules[\\/]/.test(file);

/** Relative to the root and with forward slashes, as reports and globs have it. */
export const relativeTo = (root: string, file: string): string =>
  path.relative(root, file).replaceAll(path.sep, '/');

export const isWithin = (folder: string, file: string): boolean =>
  file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
