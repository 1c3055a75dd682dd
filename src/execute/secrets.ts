// Failure messages quote what the code saw, and reports and the store are published or cached.
import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { globSync } from 'tinyglobby';
import { repositoryOf } from '../copy/repository.ts';

/** Shorter values, such as `1` or `true`, are no secrets and turn up everywhere. */
const MIN_LENGTH = 6;
/** A runner may cut a long value short, and a mutant may slice it, so any part this long counts. */
const PART_LENGTH = 12;

function variablesInFiles(root: string): [string, string | undefined][] {
  const find = (cwd: string, prefix: string): string[] =>
    globSync(`${prefix}{.env,.env.*,*.env}`, {
      cwd,
      dot: true,
      absolute: true,
      ignore: ['**/node_modules/**', '**/.git/**'],
      followSymbolicLinks: false,
    });
  return [...find(root, '**/'), ...find(repositoryOf(root), '')].flatMap((file) => {
    try {
      return Object.entries(parseEnv(new TextDecoder().decode(fs.readFileSync(file))));
    } catch {
      return []; // The tests cannot read it either.
    }
  });
}

/** Replaces the values of the environment and of the project's `.env` files with their names. */
export class Secrets {
  readonly #root: string;
  readonly #environment: NodeJS.ProcessEnv;
  /** By each part of a value, in lower case, the name of its variable. */
  #parts: Map<string, string> | undefined;
  readonly #lengths = new Set<number>();

  constructor(root: string, environment: NodeJS.ProcessEnv) {
    this.#root = root;
    this.#environment = environment;
  }

  removeFrom(text: string): string {
    const parts = (this.#parts ??= this.#collect());
    let [result, hiddenUntil] = ['', 0];
    for (let at = 0; at < text.length; at++) {
      for (const length of this.#lengths) {
        const name = parts.get(text.slice(at, at + length).toLowerCase());
        if (name && at >= hiddenUntil) result += `$${name}`;
        if (name) hiddenUntil = Math.max(hiddenUntil, at + length);
      }
      if (at >= hiddenUntil) result += text[at];
    }
    return result;
  }

  #collect(): Map<string, string> {
    const parts = new Map<string, string>();
    const environments = [this.#environment, process.env].flatMap((each) => Object.entries(each));
    for (const [name, value = ''] of [...environments, ...variablesInFiles(this.#root)]) {
      // Paths and npm's copy of the manifest are no secrets, and would garble every stack.
      const [first = ''] = value.split(path.delimiter);
      if (/^npm_(?:package|lifecycle)|^NODE_/.test(name) && !/TOKEN|PASS|KEY/.test(name)) continue;
      if (path.isAbsolute(first) && (first !== value || fs.existsSync(first))) continue;
      for (const secret of [value, URL.parse(value)?.password ?? '']) {
        const length = Math.min(secret.length, PART_LENGTH);
        if (length < MIN_LENGTH) continue;
        this.#lengths.add(length);
        for (let at = 0; at + length <= secret.length; at++)
          parts.set(secret.slice(at, at + length).toLowerCase(), name);
      }
    }
    return parts;
  }
}
