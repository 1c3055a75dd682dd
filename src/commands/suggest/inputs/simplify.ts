// The smaller programs that shrinking tries.
import type { Node } from '@babel/types';
import type { Edit } from '../../../model/mutant.ts';
import { isTypeWrapper, propertyName } from '../../../analysis/nodes.ts';
import { endOf, isFunction, startOf, type Path } from '../../../analysis/path.ts';
import { replacing } from '../../../analysis/text.ts';
import { referencesTo } from './names.ts';
import { isCallOrNew, type Program } from './program.ts';
import { literalOf } from './shape.ts';
import { tokensOf } from './vary-text.ts';

/** Words are only dropped, never cut, so that what is left still reads as an input. */
function shorterStrings(text: string): string[] {
  const tokens = tokensOf(text);
  const fewer = tokens.flatMap((_, at) =>
    at % 2 === 0 && tokens.length > 1 ? tokens.toSpliced(Math.max(at - 1, 0), 2).join('') : [],
  );
  const plainer = [...text.matchAll(/-?\d[\d.]+|-\d/g)].map(
    ({ 0: digits, index }) => `${text.slice(0, index)}1${text.slice(index + digits.length)}`,
  );
  return [...fewer, ...plainer, text.trim(), text.toLowerCase()].filter((it) => it && it !== text);
}

function withoutEach(items: (Node | null)[]): Edit[] {
  return items.flatMap((item, index) => {
    const [previous, next] = [items[index - 1], items[index + 1]];
    if (!item) return [];
    if (next) return { start: startOf(item), end: startOf(next), text: '' };
    return { start: previous ? endOf(previous) : startOf(item), end: endOf(item), text: '' };
  });
}

function inlined(program: Program, statement: Node): Edit[][] {
  if (statement.type !== 'VariableDeclaration' || statement.declarations.length > 1) return [];
  const { id, init } = statement.declarations[0]!;
  if (id.type !== 'Identifier' || !init || id.typeAnnotation) return [];
  const uses = referencesTo(id.name, program.paths).filter(({ node }) => node !== id);
  const text = program.textOf(init);
  if (uses.length === 0) return [[replacing(statement, `${text};`)]];
  if (uses.length > 1 && !literalOf(init)?.text) return [];
  const substitution = ({ node, parent, key }: Path): Edit => {
    const isOperand = key === 'object' || key === 'callee' || key === 'body';
    const value = isOperand && !isCallOrNew(init) && !literalOf(init)?.text ? `(${text})` : text;
    const isShorthand = parent?.node.type === 'ObjectProperty' && parent.node.shorthand;
    return replacing(node, isShorthand ? `${id.name}: ${value}` : value);
  };
  return [[replacing(statement, ''), ...uses.map(substitution)]];
}

function simplerForms(program: Program, { node, key }: Path): Edit[] {
  const as = (texts: string[]): Edit[] => texts.map((text) => replacing(node, text));
  if (isTypeWrapper(node)) return [];
  if (isFunction(node) && node.type !== 'ObjectMethod' && !node.type.includes('Class'))
    return node.type === 'FunctionDeclaration' ? [] : as(['() => {}', '() => 1']);
  if (isCallOrNew(node)) {
    const { callee, arguments: args } = node;
    const link = callee.type === 'MemberExpression' && isCallOrNew(callee.object) && callee.object;
    const inner = args.filter((it) => isCallOrNew(it) || propertyName(callee) === 'fn');
    const shorter = [...(link ? [link] : []), ...inner].map((it) => program.textOf(it));
    return [...withoutEach(args).slice(-1), ...as(shorter)];
  }
  switch (node.type) {
    case 'StringLiteral':
      return key === 'key' ? [] : as(shorterStrings(node.value).map((it) => JSON.stringify(it)));
    case 'TemplateLiteral': {
      const parts = node.expressions.map((it) => literalOf(it)?.text);
      if (key === 'quasi' || parts.includes(undefined)) return [];
      const texts = node.quasis.map(
        ({ value }, at) => value.cooked! + JSON.parse(parts[at] ?? '""'),
      );
      return as([JSON.stringify(texts.join(''))]);
    }
    case 'NumericLiteral':
      return node.value > 9 || node.value % 1 !== 0 ? as(['1', '2', '10', '100']) : [];
    case 'ArrayExpression':
      return [...as(['[]']), ...withoutEach(node.elements)];
    case 'ObjectExpression':
      return [...as(['{}']), ...withoutEach(node.properties)];
    case 'BlockStatement':
      return node.body.map((statement) => replacing(statement, ''));
    default:
      return [];
  }
}

export function simplificationsOf(program: Program): Program[] {
  const edits = [
    ...program.setUp.map((statement) => [replacing(statement, '')]),
    ...program.setUp.flatMap((statement) => inlined(program, statement)),
    ...program.paths.flatMap((path) => simplerForms(program, path).map((edit) => [edit])),
  ];
  const last = program.setUp.at(-1);
  if (last) edits.push([{ start: endOf(last), end: program.text.length, text: '' }]);
  return edits.flatMap((list) => program.edited(list) ?? []);
}
