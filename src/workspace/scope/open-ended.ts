// Signs that a module could load code in a way that its imports do not show.
import { parse } from '../../analysis/parse.ts';
import { applyEdits } from '../../analysis/text.ts';

/** A load whose argument is not one plain string. */
const COMPUTED_IMPORT =
  /\b(?:import|require|requireActual|requireMock|createMockFromModule)\s*\(\s*(?!(['"])[^'"]*\1\s*[,)])/;
const OTHER_LOADER =
  /\b(?:createRequire|importActual|importMock|eval|Worker|child_process|worker_threads)\b/;
/** With a path in hand, a package can load files for the test, and the test can read them. */
const OWN_PATH =
  /\b__(?:dirname|filename)\b|\bimport\.meta\.(?:url|dirname|filename|resolve)\b|\bcwd\(|\b(?:path|require)\.resolve\b/;
/** Migration tools and ORMs load the files that such a pattern finds. */
const GLOB_OF_CODE = /\/\*[\w.-]*[.{]+[cm]?[jt]s\b/;
/** Packages named like execa, cross-spawn, shelljs, workerpool, tinypool or piscina, and zx. */
const STARTS_PROCESSES =
  /(?:from|require\()\s*['"][^.'"][^'"]*(?:xec|pawn|hell|orker|ool|iscina)|['"]zx['"]/;
/** Where it is imported or handed to a function. A key such as `"path":` in a snapshot is no module. */
const LOADING_MODULE =
  /(?:\bfrom|\bimport|\()(?:\s|\/\*(?:[^*]|\*(?!\/))*\*\/|\/\/.*\n)*['"](?:node:)?(?:vm|module|cluster|path|fs(?:\/promises|-extra)?)['"]/;

const hasSign = (text: string): boolean =>
  [COMPUTED_IMPORT, OTHER_LOADER, OWN_PATH, GLOB_OF_CODE, STARTS_PROCESSES, LOADING_MODULE].some(
    (sign) => sign.test(text),
  );

/** Comments are left out, since a word in one of a central module would make every test file run. */
export function mayLoadAnything(file: string, text: string): boolean {
  if (!hasSign(text)) return false;
  try {
    const comments = parse(file, text).comments ?? [];
    const blanks = comments.map(({ start = 0, end = 0 }) => ({ start, end, text: ' ' }));
    return hasSign(applyEdits(text, blanks));
  } catch {
    return true;
  }
}
