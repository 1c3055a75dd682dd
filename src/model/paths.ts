import path from 'node:path';

export const isDependencyPath = (file: string): boolean => /[\\/]node_modules[\\/]/.test(file);

/** Relative to the root and with forward slashes, as reports and globs have it. */
export const relativeTo = (root: string, file: string): string =>
  path.relative(root, file).replaceAll(path.sep, '/');
