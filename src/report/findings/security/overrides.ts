import picomatch from 'picomatch';
import { anyOf, wordsOf } from './words.ts';

export interface SecurityOptions {
  securityPaths?: string[];
  securityNames?: string[];
}

type Matcher = (text: string) => boolean;

function addedAndRemoved(
  entries: string[],
  toMatcher: (entries: string[]) => Matcher,
): [Matcher, Matcher] {
  const added = entries.filter((entry) => !entry.startsWith('!'));
  const removed = entries.filter((entry) => entry.startsWith('!')).map((entry) => entry.slice(1));
  const matcherOf = (side: string[]): Matcher =>
    side.some(Boolean) ? toMatcher(side) : () => false;
  return [matcherOf(added), matcherOf(removed)];
}

function pathMatcher(globs: string[]): Matcher {
  const bare = globs.filter(Boolean).map((glob) => glob.replace(/^\.\/|\/$/g, ''));
  const matches = picomatch([...bare, ...bare.map((folder) => `${folder}/**`)], { dot: true });
  return (file) => matches(file);
}

function nameMatcher(names: string[]): Matcher {
  const pattern = anyOf(...names.map(wordsOf).filter(Boolean));
  return (name) => name !== '' && pattern.test(wordsOf(name));
}

/** What the user has added to security code, and taken out of it with `!`. */
export class SecurityOverrides {
  readonly addsPath: Matcher;
  readonly removesPath: Matcher;
  readonly addsName: Matcher;
  readonly removesName: Matcher;

  constructor({ securityPaths = [], securityNames = [] }: SecurityOptions) {
    [this.addsPath, this.removesPath] = addedAndRemoved(securityPaths, pathMatcher);
    [this.addsName, this.removesName] = addedAndRemoved(securityNames, nameMatcher);
  }
}
