import type { BlockStatement, Program } from '@babel/types';
import { parse, scriptNameOf } from '../parse.ts';
import { templateOf } from './index.ts';
import { Snippet } from './snippet.ts';

/**
 * A file's syntax tree with its template's expressions as statements, at the whole file's offsets.
 * A condition becomes an `if` around the expressions in the markup that it guards.
 */
export function programWithTemplate(root: string, file: string, source: string): Program {
  const { program } = parse(file, source);
  const scriptName = scriptNameOf(file, source);
  const open: Pick<BlockStatement, 'body' | 'end'>[] = [];
  for (const expression of templateOf(root, file, source)?.expressions ?? []) {
    const snippet = Snippet.of(scriptName, source, expression);
    if (!snippet) continue;
    while (open.length > 0 && open.at(-1)!.end! <= expression.start) open.pop();
    const statements = snippet.programInFile().body;
    (open.at(-1) ?? program).body.push(...statements);
    const [first] = statements;
    if (first?.type !== 'IfStatement') continue;
    const { end: start, guardsUntil: end = start } = expression;
    first.end = end;
    first.consequent = { type: 'BlockStatement', body: [], directives: [], start, end };
    open.push(first.consequent);
  }
  return program;
}
