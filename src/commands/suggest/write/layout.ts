// Lays generated code out with a project's quotes, semicolons and indentation.
import type { Node } from '@babel/types';
import { parse } from '../../../analysis/parse.ts';
import { endOf, isFunction, pathsIn, startOf } from '../../../analysis/path.ts';
import { textOf } from '../../../analysis/text.ts';
import { followsBlankLine, isCallOrNew } from '../scenario/syntax.ts';
import type { Layout } from './style.ts';

const ENDS_IN_SEMICOLON =
  /^(?:(?:Expression|Return|Throw|Break|Continue)Statement|(?:Variable|Import)Declaration)$/;

export function quoted(text: string, preferred: string): string {
  const other = preferred === '"' ? "'" : '"';
  const quote = text.split(preferred).length > text.split(other).length ? other : preferred;
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'|[\u007f-\u009f\u2028\u2029\ufeff]/g, (match) => {
      if (match === '\\"' || match === "'")
        return match.at(-1) === quote ? `\\${quote}` : match.slice(-1);
      return match.length > 1 ? match : `\\u${match.charCodeAt(0).toString(16).padStart(4, '0')}`;
    });
  return quote + escaped + quote;
}

const childrenOf = (node: Node): Node[] =>
  pathsIn(node, ({ parent }) => !parent).flatMap((path) => (path.parent ? path.node : []));

const lastLineOf = (text: string): string => text.slice(text.lastIndexOf('\n') + 1);

class Printer {
  readonly #text: string;
  readonly #layout: Layout;
  readonly #width: number;

  constructor(text: string, layout: Layout, width: number) {
    this.#width = width;
    this.#text = text;
    this.#layout = layout;
  }

  /** The statements that `model` has already stay as they are written there. */
  statements(nodes: Node[], margin: string, model = ''): string[] {
    const { semicolons } = this.#layout;
    return nodes
      .filter(({ type }) => type !== 'EmptyStatement')
      .map((node, index) => {
        const own = textOf(this.#text, node).replace(/\s+;$/, '');
        const text = model.includes(`\n${margin}${own}`)
          ? own
          : this.#print(node, margin, margin.length);
        const gap = index > 0 && followsBlankLine(this.#text, node) ? '\n' : '';
        if (!ENDS_IN_SEMICOLON.test(node.type)) return gap + margin + text;
        const guard = !semicolons && /^[([`+\-/]/.test(text) ? ';' : '';
        return gap + margin + guard + text.replace(/;?$/, semicolons ? ';' : '');
      });
  }

  /** `column` is where the node starts. With no room to count, nothing is broken for its length. */
  #print(node: Node, margin: string, column: number): string {
    const inner = margin + this.#layout.indent;
    if (node.type === 'StringLiteral') return quoted(node.value, this.#layout.quote);
    if (node.type === 'TemplateLiteral' || node.type.startsWith('JSX'))
      return textOf(this.#text, node);
    if (node.type === 'BlockStatement' || node.type === 'ClassBody') {
      const lines = this.statements(node.body, inner);
      return lines.length > 0 ? `{\n${lines.join('\n')}\n${margin}}` : '{}';
    }
    if (node.type === 'ArrayExpression' && !node.elements.includes(null))
      return this.#list(node.elements as Node[], '[]', margin, column);
    if (node.type === 'ObjectExpression') return this.#list(node.properties, '{}', margin, column);
    if (
      isCallOrNew(node) &&
      node.type !== 'OptionalCallExpression' &&
      !(node as { typeParameters?: Node }).typeParameters
    ) {
      const prefix = node.type === 'NewExpression' ? 'new ' : '';
      const callee = prefix + this.#print(node.callee, margin, column + prefix.length);
      return callee + this.#arguments(node.arguments, margin, this.#after(callee, column));
    }
    let [result, position] = ['', startOf(node)];
    const between = (end: number): string =>
      this.#text
        .slice(position, end)
        .replace(/\/\/.*|\/\*[^]*?\*\//g, '')
        .replace(/\s*\n\s*(\.|\?\.|\)|$)?/g, (_, next?: string) => next || ' ');
    for (const child of childrenOf(node).toSorted((a, b) => startOf(a) - startOf(b))) {
      if (startOf(child) < position) continue;
      result += between(startOf(child));
      result += this.#print(child, margin, this.#after(result, column));
      position = endOf(child);
    }
    return result + between(endOf(node));
  }

  #after(text: string, column: number): number {
    return (text.includes('\n') && column > -Infinity ? 0 : column) + lastLineOf(text).length;
  }

  #arguments(args: Node[], margin: string, column: number): string {
    const last = args.at(-1);
    const hugs =
      last &&
      (/^(?:Object|Array)Expression$/.test(last.type) ||
        (isFunction(last) && last.body.type === 'BlockStatement'));
    const front = args
      .slice(0, -1)
      .map((node) => `${this.#print(node, margin, -Infinity)}, `)
      .join('');
    if (
      hugs &&
      !front.includes('\n') &&
      (isFunction(last) || column + front.length < this.#width - 2)
    )
      return `(${front}${this.#print(last, margin, column + front.length + 2)})`;
    const isShortAnyway =
      last && !front && !childrenOf(last)[0] && textOf(this.#text, last).length < 12;
    return this.#list(args, '()', margin, isShortAnyway ? -Infinity : column);
  }

  #list(items: Node[], [open, close]: string, margin: string, column: number): string {
    const space = open === '{' && items.length > 0 ? ' ' : '';
    const texts = items.map((it) => this.#print(it, margin, -Infinity));
    const flat = `${open}${space}${texts.join(', ')}${space}${close}`;
    if (items.length === 0 || (!flat.includes('\n') && column + flat.length < this.#width))
      return flat;
    const inner = margin + this.#layout.indent;
    const lines = items.map((it) => `${inner}${this.#print(it, inner, inner.length)},\n`);
    return `${open}\n${lines.join('')}${margin}${close}`;
  }
}

/** `file` decides how the text is parsed, and `margin` stands in front of each statement. */
export function layOut(
  text: string,
  layout: Layout,
  { file = 'snippet.ts', margin = '', model = '', width = 80 } = {},
): string {
  const { program } = parse(file, text, {
    sourceType: 'module',
    createParenthesizedExpressions: true,
  });
  return new Printer(text, layout, width).statements(program.body, margin, model).join('\n');
}

export const withLineBreaksOf = (source: string, text: string): string =>
  text.replace(/\r?\n/g, source.includes('\r\n') ? '\r\n' : '\n');
