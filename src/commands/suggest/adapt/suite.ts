// A test file, as far as adapting its tests needs to know it.
import fs from 'node:fs';
import path from 'node:path';
import type * as t from '@babel/types';
import { freeNames, isVariable } from '../../../analysis/bindings.ts';
import { importsOfFile, type Import } from '../../../analysis/imports.ts';
import {
  boundNames,
  isCall,
  isMember,
  propertyName,
  rootName,
  withoutTypes,
} from '../../../analysis/nodes.ts';
import { parse } from '../../../analysis/parse.ts';
import { contains, isFunction, nodesIn, pathsIn, startOf } from '../../../analysis/path.ts';
import { textOf } from '../../../analysis/text.ts';
import { memoized } from '../../../model/memoized.ts';
import { relativeTo } from '../../../model/paths.ts';
import type { Runner } from '../../../model/runner.ts';
import type { TestFile } from '../../../model/test-file.ts';
import { isTypeOnly } from '../inputs/names.ts';
import { styleOf, type Style } from '../write/style.ts';

const DECLARES = /^[fx]?(?:(it|test)|describe|suite)$/;
/** Modifiers under which a test still runs once, and is expected to pass. */
const HARMLESS = /^(?:only|concurrent|sequential|shuffle)$/;
const WIDTHS = [80, 100, 120];

/** The file itself, or a `describe` that runs once. */
export interface Scope {
  id: number;
  parent: Scope | undefined;
  /** Absent for the file. */
  call: t.CallExpression | undefined;
  statement: t.Node | undefined;
  title: string;
  body: t.Statement[];
  /** Its declarations, and then the statements of its `before` hooks. */
  setUp: t.Node[];
}

export interface TestCase {
  suite: Suite;
  scope: Scope;
  statement: t.Node;
  call: t.CallExpression;
  /** Absent where it is computed. */
  title: string | undefined;
  callback: t.Function;
  /** The rows of an `each` table, which is an array or a template. */
  table: { node: t.Node; spreads: boolean } | undefined;
}

export const statementsOf = ({ body }: t.Function): t.Node[] =>
  body.type === 'BlockStatement' ? body.body : [body];

export const chainOf = (scope: Scope): Scope[] => [
  ...(scope.parent ? chainOf(scope.parent) : []),
  scope,
];

const componentAt = (node: t.Node): string[] => {
  let name = node.type === 'JSXOpeningElement' ? node.name : undefined;
  while (name?.type === 'JSXMemberExpression') name = name.object;
  return name?.type === 'JSXIdentifier' ? [name.name] : [];
};

/** The names that code uses without declaring them, components included. */
export const namesIn = (node: t.Node): Set<string> =>
  new Set([
    ...freeNames(node),
    ...nodesIn(node)
      .flatMap(componentAt)
      .filter((it) => /^[A-Z]/.test(it)),
  ]);

export function declaredBy(statement: t.Node): string[] {
  const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
  if (!node?.type.startsWith('TS')) return boundNames(node ?? null);
  return boundNames((node as { id?: t.Node }).id ?? null);
}

function headOf(call: t.CallExpression): { name: string; modifiers: string[]; table?: t.Node } {
  const modifiers: string[] = [];
  let [head, table]: [t.Node, t.Node?] = [call.callee];
  for (;;) {
    if (isMember(head)) [head] = [head.object, modifiers.push(propertyName(head) ?? '')];
    else if (isCall(head)) [head, table] = [head.callee, head.arguments[0]];
    else if (head.type === 'TaggedTemplateExpression') [head, table] = [head.tag, head.quasi];
    else return { name: head.type === 'Identifier' ? head.name : '', modifiers, table };
  }
}

export const declaresTests = (statement: t.Node): boolean =>
  !statement.type.endsWith('Declaration') &&
  contains(statement, (node) => node.type === 'CallExpression' && DECLARES.test(headOf(node).name));

function writtenTitle(node: t.Node | undefined): string | undefined {
  if (node?.type === 'StringLiteral') return node.value;
  const isPlain = node?.type === 'TemplateLiteral' && node.expressions.length === 0;
  return (isPlain && node.quasis[0]!.value.cooked) || undefined;
}

export class Suite {
  readonly file: TestFile;
  /** From the root. */
  readonly name: string;
  readonly source: string;
  readonly program: t.Program;
  readonly style: Style;
  readonly imports: Import[];
  readonly scopes: Scope[] = [];
  readonly tests: TestCase[] = [];
  /** The length to which its lines are kept. */
  readonly width: number;
  /** The imports that are more than types. */
  readonly #importedValues: string[];

  /** Undefined for a file that could not be edited and written back without loss. */
  static read(
    { plugin, root }: Pick<Runner, 'plugin' | 'root'>,
    file: TestFile,
  ): Suite | undefined {
    const bytes = fs.readFileSync(file.path);
    const source = bytes.toString();
    if (!bytes.equals(Buffer.from(source))) return undefined;
    try {
      return new Suite(
        file,
        relativeTo(root, file.path),
        source,
        styleOf(plugin, root, file.path, source),
      );
    } catch (error) {
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  constructor(file: TestFile, name: string, source: string, style: Style) {
    this.file = file;
    this.name = name;
    this.source = source;
    this.style = style;
    this.program = parse(file.path, source).program;
    this.imports = importsOfFile(this.program);
    const code = pathsIn(
      this.program,
      ({ node }) => !isTypeOnly(node) && node.type !== 'ImportDeclaration',
    );
    const used = new Set(
      code.flatMap((it) => (isVariable(it) ? it.node.name : componentAt(it.node))),
    );
    this.#importedValues = this.imports.map(({ local }) => local).filter((it) => used.has(it));
    const lines = source
      .split('\n')
      .filter((line) => !/^\s*(?:it|test|describe|import|\/[/*]|\*)/.test(line));
    const longest = lines.reduce((most, line) => Math.max(most, line.trimEnd().length), 0);
    this.width = WIDTHS.find((width) => longest <= width) ?? WIDTHS.at(-1)!;
    this.#readScope(this.program.body, {
      parent: undefined,
      call: undefined,
      statement: undefined,
      title: '',
    });
  }

  /** It has no hooks, mocks or components, so that a call means the same anywhere. */
  get isPlain(): boolean {
    return !/\b(?:(?:before|after)Each|vi\.|jest\.|render\w*\(|mount\()/.test(this.source);
  }

  /** A name under which pieces of it parse. */
  get snippetName(): string {
    return `snippet${path.extname(this.name)}`;
  }

  /** Its offsets count an opening parenthesis. Undefined for what this file could not hold. */
  readonly expressionOf = memoized((text): t.Node | undefined => {
    try {
      const [statement] = parse(this.snippetName, `(${text})`, { sourceType: 'module' }).program
        .body;
      return (statement as t.ExpressionStatement).expression;
    } catch {
      return undefined;
    }
  });

  textOf(node: t.Node): string {
    return textOf(this.source, node);
  }

  /** The white space in front of the line on which a node starts. */
  marginOf(node: t.Node): string {
    return /^[ \t]*/.exec(this.source.slice(this.source.lastIndexOf('\n', startOf(node)) + 1))![0];
  }

  /** The variables, functions and imports that a test in a scope can use. */
  readonly namesAt = memoized((scope: Scope): string[] => {
    const declarations = chainOf(scope).flatMap(({ body }) => body.filter((it) => !isTypeOnly(it)));
    return [...new Set([...this.#importedValues, ...declarations.flatMap(declaredBy)])];
  });

  isImported(name: string): boolean {
    return this.imports.some(({ local }) => local === name);
  }

  /** What a scope's set-up last gives to a name. `isFresh` says that a hook does so for each test. */
  valueOf(name: string, scope: Scope): { node: t.Node; isFresh: boolean } | undefined {
    for (const statement of chainOf(scope)
      .flatMap(({ setUp }) => setUp)
      .toReversed()) {
      const action = statement.type === 'ExpressionStatement' ? statement.expression : statement;
      if (action.type === 'AssignmentExpression' && boundNames(action.left).includes(name))
        return { node: withoutTypes(action.right), isFresh: true };
      if (action.type === 'FunctionDeclaration' && action.id?.name === name)
        return { node: action, isFresh: false };
      const declarators = action.type === 'VariableDeclaration' ? action.declarations : [];
      const init = declarators.find(({ id }) => id.type === 'Identifier' && id.name === name)?.init;
      if (init) return { node: withoutTypes(init), isFresh: false };
    }
    return undefined;
  }

  #readScope(
    body: t.Statement[],
    place: Pick<Scope, 'parent' | 'call' | 'statement' | 'title'>,
  ): void {
    const calls = body.flatMap((statement) =>
      statement.type === 'ExpressionStatement' && statement.expression.type === 'CallExpression'
        ? { statement, call: statement.expression }
        : [],
    );
    const hooks = calls.flatMap(
      ({
        call: {
          callee,
          arguments: [hook],
        },
      }) =>
        /^before(?:Each|All)$/.test(rootName(callee) ?? '') && isFunction(hook)
          ? statementsOf(hook)
          : [],
    );
    const setUp = [...body.filter((it) => !declaresTests(it)), ...hooks];
    const scope: Scope = { ...place, id: this.scopes.length, body, setUp };
    this.scopes.push(scope);
    for (const { statement, call } of calls) {
      const { name, modifiers, table } = headOf(call);
      const kind = name.startsWith('x') ? null : DECLARES.exec(name);
      const callback = call.arguments.find((it) => isFunction(it)) as t.Function | undefined;
      const special = modifiers.filter((it) => !HARMLESS.test(it)).join();
      if (!kind || !callback) continue;
      const title = writtenTitle(call.arguments[0]);
      const test = { suite: this, scope, statement, call, title, callback };
      if (!kind[1]) {
        if (!special && callback.body.type === 'BlockStatement')
          this.#readScope(callback.body.body, {
            parent: scope,
            call,
            statement,
            title: title ?? this.textOf(call.arguments[0]!),
          });
      } else if (table && /^(?:each|for)$/.test(special)) {
        const named = table.type === 'Identifier' && this.valueOf(table.name, scope)?.node;
        this.tests.push({
          ...test,
          table: { node: named || withoutTypes(table), spreads: special === 'each' },
        });
      } else if (!special && callback.params.length === 0)
        this.tests.push({ ...test, table: undefined });
    }
  }
}
