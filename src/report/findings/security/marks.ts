import picomatch from 'picomatch';
import { anyOf, wordsOf } from './words.ts';

export interface SecurityOptions {
  securityPaths?: string[];
  securityNames?: string[];
}

type Test = (text: string) => boolean;

function sidesOf(entries: string[], toTest: (entries: string[]) => Test): [Test, Test] {
  const added = entries.filter((entry) => !entry.startsWith('!'));
  const removed = entries.filter((entry) => entry.startsWith('!')).map((entry) => entry.slice(1));
  const testOf = (side: string[]): Test => (side.some(Boolean) ? toTest(side) : () => false);
  return [testOf(added), testOf(removed)];
}

function pathTest(globs: string[]): Test {
  const bare = globs.filter(Boolean).map((glob) => glob.replace(/^\.\/|\/$/g, ''));
  const matches = picomatch([...bare, ...bare.map((folder) => `${folder}/**`)], { dot: true });
  return (file) => matches(file);
}

function nameTest(names: string[]): Test {
  const pattern = anyOf(...names.map(wordsOf).filter(Boolean));
  return (name) => name !== '' && pattern.test(wordsOf(name));
}

/** What the user has added to security code, and taken out of it with `!`. */
export class SecurityMarks {
  readonly addsPath: Test;
  readonly removesPath: Test;
  readonly addsName: Test;
  readonly removesName: Test;

  constructor({ securityPaths = [], securityNames = [] }: SecurityOptions) {
    [this.addsPath, this.removesPath] = sidesOf(securityPaths, pathTest);
    [this.addsName, this.removesName] = sidesOf(securityNames, nameTest);
  }
}
