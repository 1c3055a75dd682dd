import type { File } from '@babel/types';
import type { Edit } from '../model/mutant.ts';
import { parse } from '../analysis/parse.ts';
import { endOf, rootPath, walk } from '../analysis/path.ts';
import { applyEdits, textOf } from '../analysis/text.ts';

const LINE_BREAK = /[\r\n]/;
const ENDS_WITH_SEMICOLON =
  /^(?:(?:Expression|Return|Throw|Break|Continue|DoWhile|Debugger)Statement|VariableDeclaration|Directive|Class(?:Private|Accessor)?Property|TS(?:TypeAliasDeclaration|\w+Signature))$/;
const [BEFORE, AFTER] = ['async function* f() { (', '); }'];

/**
 * An expression on one line, so that a copy of it shifts no line numbers. Where a line break is
 * part of a value, as in a template or JSX text, the expression keeps its lines.
 */
export function onOneLine(file: string, expression: string): string {
  if (!LINE_BREAK.test(expression)) return expression;
  const source = BEFORE + expression + AFTER;
  let ast: File;
  try {
    ast = parse(file, source, { errorRecovery: true });
  } catch {
    return expression;
  }
  const semicolons: Edit[] = [];
  let isJoinable = true;
  walk(rootPath(ast.program), ({ node, key }) => {
    if (['TemplateElement', 'JSXText', 'StringLiteral'].includes(node.type)) {
      isJoinable &&= !LINE_BREAK.test(textOf(source, node));
    } else if (ENDS_WITH_SEMICOLON.test(node.type) && key !== 'init' && key !== 'left') {
      const at = endOf(node);
      if (!';,'.includes(source.charAt(at - 1))) semicolons.push({ start: at, end: at, text: ';' });
    }
  });
  if (!isJoinable) return expression;

  const blanks = (ast.comments ?? []).map(({ start = 0, end = 0 }) => ({ start, end, text: ' ' }));
  const joined = applyEdits(source, [...semicolons, ...blanks]);
  return joined.slice(BEFORE.length, -AFTER.length).replace(/[\r\n]\s*/g, ' ');
}
