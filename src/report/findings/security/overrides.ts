// What the user has added to security code, and taken out of it with `!`.
import picomatch from 'picomatch';
import { ownNodesIn } from '../../../analysis/path.ts';
import type { Security } from '../../../model/finding.ts';
import { quote } from '../quote.ts';
import type { Site } from '../sites.ts';
import { statementOf } from '../structure.ts';
import { namesOf } from './evidence.ts';
import { wordsOf } from './words.ts';

export interface SecurityOptions {
  securityPaths?: string[];
  securityNames?: string[];
}

const added = (entries: string[]): string[] => entries.filter((entry) => !entry.startsWith('!'));
const removed = (entries: string[]): string[] =>
  entries.filter((entry) => entry.startsWith('!')).map((entry) => entry.slice(1));

const hasFile = (globs: string[], file: string): boolean =>
  globs
    .map((glob) => glob.replace(/^\.\/|\/$/g, ''))
    .some((glob) => glob && picomatch.isMatch(file, [glob, `${glob}/**`], { dot: true }));

/** The user's own names also match as words of a longer name. */
const findName = (entries: string[], names: string[]): string | undefined =>
  names.find((name) =>
    entries.some((entry) => ` ${wordsOf(name)} `.includes(` ${wordsOf(entry)} `)),
  );

/** False where the options rule security code out, and undefined where they say nothing. */
export function markedAs(
  { mutant: { file, functionName }, path }: Site,
  { securityPaths = [], securityNames = [] }: SecurityOptions,
): Security | false | undefined {
  const statement = securityNames.length > 0 ? statementOf(path)?.node : undefined;
  const names = [
    ...functionName.split('.'),
    ...(statement ? ownNodesIn(statement).flatMap(namesOf) : []),
  ];
  if (hasFile(removed(securityPaths), file) || findName(removed(securityNames), names))
    return false;
  const name = findName(added(securityNames), names);
  if (name) return { kind: 'marked', evidence: `securityNames matches ${quote(name)}` };
  return hasFile(added(securityPaths), file)
    ? { kind: 'marked', evidence: 'securityPaths matches its file' }
    : undefined;
}
