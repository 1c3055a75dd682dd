// Splits a command line as both `sh` and `cmd.exe` scripts write it: outside double quotes, a
// backslash is part of a Windows path.
import path from 'node:path';
import { globSync } from 'tinyglobby';

const TOKEN = /&&|\|\||\d?>>?&?\d?|[;|&]|(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"';|&>])+/g;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'/g;
const VARIABLE = /(?<!\\)\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})/g;

export const unquoted = (word: string): string =>
  word.replace(
    QUOTED,
    (_, double?: string, single?: string) => single ?? double!.replace(/\\(["\\$])/g, '$1'),
  );

export function quoted(text: string): string {
  if (/^[\w@+=:,./-]+$/.test(text)) return text;
  return process.platform === 'win32'
    ? `"${text.replaceAll('"', '\\"')}"`
    : `'${text.replaceAll("'", `'"'"'`)}'`;
}

export interface ShellCommand {
  /** As written, quotes included. */
  words: string[];
  /** What follows the words: redirections, pipes and `||`. */
  tail: string;
}

/** The commands of a line that follow one another. */
export function commandsIn(line: string): ShellCommand[] {
  const commands: ShellCommand[] = [{ words: [], tail: '' }];
  for (const token of line.match(TOKEN) ?? []) {
    const last = commands.at(-1)!;
    if (token === '&&' || token === ';') commands.push({ words: [], tail: '' });
    else if (last.tail || /^(?:\d?>|[|&])/.test(token)) last.tail += ` ${token}`;
    else last.words.push(token);
  }
  return commands.filter(({ words }) => words.length > 0);
}

/** A word without its quotes, and with the values of its variables. */
export function substituted(word: string, env: NodeJS.ProcessEnv): string {
  const fill = (text: string): string =>
    text.replace(
      VARIABLE,
      (_, bare?: string, braced?: string, fallback = '') => env[bare ?? braced!] || fallback,
    );
  return word.replace(/"(?:\\.|[^"\\])*"|'[^']*'|[^"']+/g, (part) => {
    if (part.startsWith("'")) return part.slice(1, -1);
    return part.startsWith('"') ? fill(part.slice(1, -1)).replace(/\\(["\\$])/g, '$1') : fill(part);
  });
}

/** The arguments that `sh` makes of a word. To it `**` is no more than `*`. */
export function expanded(word: string, env: NodeJS.ProcessEnv, cwd: string): string[] {
  const text = substituted(word, env);
  const bare = word.replace(QUOTED, '');
  if (bare === word && word.includes('$')) return text.split(/\s+/).filter(Boolean);
  if (!/[*?[]/.test(bare) || text.startsWith('-')) return [text];
  const pattern = text.replace(/\*+/g, '*').replace(/[{}()!]/g, '\\$&');
  const options = { cwd, onlyFiles: false, expandDirectories: false };
  const found = globSync(pattern, { ...options, absolute: path.isAbsolute(text) });
  return found.length > 0 ? found.map((file) => file.replace(/\/$/, '')).toSorted() : [text];
}
