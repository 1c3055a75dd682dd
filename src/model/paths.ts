import path from 'node:path';

export const isDependencyPath = (file: string): boolean => /[\\/]node_modules[\\/]/.test(file);

/** Relative to the root and with forward slashes, as reports and globs have it. */
export const relativeTo = (root: string, file: string): string =>
  path.relative(root, file).replaceAll(path.sep, '/');

export const isWithin = (folder: string, file: string): boolean =>
  file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);

const TOOL_CACHE = /[\\/]node_modules[\\/]\.(?:cache|vite[^\\/]*)(?:[\\/]|$)/;

/** Compilers keep these by content, so they are neither guarded nor copied. */
export const isToolCache = (file: string): boolean => TOOL_CACHE.test(file);

/** Makes a folder the temp folder of a process, on any platform. */
export const tempVariables = (folder: string): Record<string, string> =>
  process.platform === 'win32' ? { TEMP: folder, TMP: folder } : { TMPDIR: folder };

/** Where the user started flipmut. The process itself moves into a copy while tests run there. */
export const START_FOLDER = process.cwd();
