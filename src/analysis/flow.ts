// `f<T>(x)` is two comparisons to JavaScript, and a call to Babel wherever it reads a file as Flow.
import fs from 'node:fs';
import path from 'node:path';

const PRAGMA = /(?:\/\/|\/\*|^\s*\*).*@flow\b/m;
const MAY_HAVE_TYPE_ARGUMENTS = /<[^;]{1,200}>\s*\(/;
const BABEL_CONFIG = /^(?:\.babelrc|babel\.config\.|package\.json$)/;
const READS_ALL_AS_FLOW = /flow[\w-]*['"]\)?\s*,\s*\{[^}]*\ball['"]?\s*:\s*true/;

function isAllFlow(folder: string): boolean {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  const says = (name: string): boolean =>
    BABEL_CONFIG.test(name) &&
    READS_ALL_AS_FLOW.test(fs.readFileSync(path.join(folder, name), 'utf8'));
  if (names.some(says)) return true;
  return !names.includes('package.json') && path.dirname(folder) !== folder
    ? isAllFlow(path.dirname(folder))
    : false;
}

/** Babel takes them for types after a `@flow` comment, or if its Flow plugin has `all: true`. */
export const hasFlowTypeArguments = (file: string, source: string): boolean =>
  MAY_HAVE_TYPE_ARGUMENTS.test(source) &&
  (PRAGMA.test(source) || isAllFlow(path.dirname(path.resolve(file))));
