// Splits a command line as both `sh` and `cmd.exe` scripts write it: outside double quotes, a
// backslash is part of a Windows path. Variables and globs are left as they are.
const TOKEN = /&&|\|\||\d?>>?&?\d?|[;|]|(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"';|&>])+/g;

const unquoted = (token: string): string =>
  token.replace(
    /"((?:\\.|[^"\\])*)"|'([^']*)'/g,
    (_, double?: string, single?: string) => single ?? double!.replace(/\\(["\\$])/g, '$1'),
  );

/** The words of each command in a line, without redirections. */
export function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  let isRedirected = false;
  for (const token of line.match(TOKEN) ?? []) {
    if (/^(?:&&|\|\||[;|])$/.test(token)) {
      commands.push([]);
      isRedirected = false;
    } else if (!(isRedirected ||= /^\d?>/.test(token))) commands.at(-1)!.push(unquoted(token));
  }
  return commands;
}
