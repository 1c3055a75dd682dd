// A test file, as far as adapting its tests needs to know it.
import path from 'node:path';
import type * as t from '@babel/types';
import { isVariable } from '../../../analysis/bindings.ts';
import { importsOfFile, type Import } from '../../../analysis/imports.ts';
import { isWithin, parentOf, type Module } from '../../../analysis/modules/module.ts';
import { boundNames, isNamed, propertyName, withoutTypes } from '../../../analysis/nodes.ts';
import { contains, pathsIn, type Path } from '../../../analysis/path.ts';
import {
  rootBlockOf,
  statementsOf,
  type Block,
  type BlockTest,
} from '../../../analysis/tests/blocks.ts';
import { declarationAt, titleOf, type Declaration } from '../../../analysis/tests/test-cases.ts';
import { memoized } from '../../../model/memoized.ts';
import type { TestFile } from '../../../model/test-file.ts';
import type { Catalog } from '../code/catalog.ts';
import type { Style } from '../write/style.ts';
import { componentAt, declaratorsIn, declaredBy, isTypeOnly, moduleOrNone } from './syntax.ts';

/** Modifiers under which a test still runs, and is expected to pass. */
const HARMLESS = ['only', 'concurrent', 'sequential', 'shuffle', 'each', 'for'];

/** The file itself, or a `describe`. Of a `describe.each`, scenarios run in the first row. */
export interface Scope {
  id: number;
  parent: Scope | undefined;
  /** Absent for the file. */
  call: t.CallExpression | undefined;
  title: string;
  /** The names that a row gives. */
  parameters: string[];
  body: t.Node[];
  /** The scope's declarations, and then the statements of its `before` hooks. */
  setUp: t.Node[];
}

export interface SuiteTest extends BlockTest {
  suite: Suite;
  scope: Scope;
  /** Absent where it is computed. */
  title: string | undefined;
  body: t.Function;
}

/** The statement of a `describe`. */
export const statementOf = (call: t.CallExpression): t.Node => parentOf(call) ?? call;

export const chainOf = (scope: Scope): Scope[] => [
  ...(scope.parent ? chainOf(scope.parent) : []),
  scope,
];

export const declaresTests = (statement: t.Node): boolean =>
  !statement.type.endsWith('Declaration') && contains(statement, (it) => !!declarationAt(it));

export class Suite {
  /** From the root. */
  readonly name: string;
  readonly module: Module;
  readonly style: Style;
  readonly catalog: Catalog;
  /** The file itself. For a file that does not exist yet, the one in whose place it runs. */
  readonly host: TestFile;
  readonly isNew: boolean;
  readonly imports: Import[];
  readonly scopes: Scope[] = [];
  readonly tests: SuiteTest[] = [];
  /** The properties that its code reads. */
  readonly properties: Set<string>;
  #hasHooks = false;

  constructor(module: Module, style: Style, catalog: Catalog, host: TestFile, isNew = true) {
    this.name = module.file;
    this.module = module;
    this.style = style;
    this.catalog = catalog;
    this.host = host;
    this.isNew = isNew;
    this.imports = importsOfFile(module.program);
    this.properties = new Set(module.nodes.flatMap((it) => propertyName(it) ?? []));
    this.#readBlock(rootBlockOf(module), undefined);
  }

  get usesMocks(): boolean {
    return this.properties.has('fn') || this.properties.has('spyOn');
  }

  /** No hook, mock or fake clock runs between its tests. */
  get isPlain(): boolean {
    return !this.#hasHooks && !this.#used().has(this.style.dialect.mockApi);
  }

  /** A name under which pieces of it parse. */
  get snippetName(): string {
    return `snippet${path.extname(this.name)}`;
  }

  /** Undefined for what this file could not hold. */
  readonly expressionOf = memoized((text): t.Node | undefined => {
    const [statement] = moduleOrNone(this.snippetName, `(${text})`)?.program.body ?? [];
    return statement?.type === 'ExpressionStatement' ? statement.expression : undefined;
  });

  /** The names in its code, as opposed to its types and its imports. */
  readonly #used = memoized<Set<string>, void>(() => {
    const isCode = ({ node }: Path): boolean =>
      !isTypeOnly(node) && node.type !== 'ImportDeclaration';
    const paths = pathsIn(this.module.program, isCode);
    return new Set(paths.flatMap((it) => (isVariable(it) ? it.node.name : componentAt(it.node))));
  });

  /** The variables, functions and imports that a test in a scope can use. */
  readonly namesAt = memoized((scope: Scope): string[] => {
    const imported = this.imports.map(({ local }) => local);
    const declarations = chainOf(scope).flatMap(({ body }) => body.filter((it) => !isTypeOnly(it)));
    const values = imported.filter((it) => this.isNew || this.#used().has(it));
    const parameters = chainOf(scope).flatMap((it) => it.parameters);
    return [...new Set([...values, ...parameters, ...declarations.flatMap(declaredBy)])];
  });

  importNamed(name: string): Import | undefined {
    return this.imports.find(({ local }) => local === name);
  }

  /** What a scope's set-up last gives to a name. `isFresh` says that a hook does so for each test. */
  valueOf(name: string, scope: Scope): { node: t.Node; isFresh: boolean } | undefined {
    const setUp = chainOf(scope).flatMap((it) => it.setUp);
    for (const statement of setUp.toReversed()) {
      const action = statement.type === 'ExpressionStatement' ? statement.expression : statement;
      if (action.type === 'AssignmentExpression' && boundNames(action.left).includes(name))
        return { node: withoutTypes(action.right), isFresh: true };
      if (action.type === 'FunctionDeclaration' && action.id?.name === name)
        return { node: action, isFresh: false };
      const init = declaratorsIn([action]).find(({ id }) => isNamed(id, name))?.init;
      if (init) return { node: withoutTypes(init), isFresh: false };
    }
    return undefined;
  }

  #readBlock({ declaration, statements, hooks, tests, blocks }: Block, parent?: Scope): void {
    const before = hooks.filter(({ name }) => name.startsWith('before'));
    const scope: Scope = {
      id: this.scopes.length,
      parent,
      call: declaration?.call,
      title: declaration ? titleOf(declaration).text : '',
      parameters: declaration?.body?.params.flatMap(boundNames) ?? [],
      body: statements,
      setUp: [
        ...statements.filter((it) => !declaresTests(it)),
        ...before.flatMap(({ body }) => statementsOf(body)),
      ],
    };
    this.scopes.push(scope);
    this.#hasHooks ||= hooks.some(({ name }) => name.endsWith('Each'));
    const isOrdinary = ({ call, body, modifiers }: Declaration): boolean =>
      body !== undefined && isWithin(body, call) && modifiers.every((it) => HARMLESS.includes(it));
    for (const test of tests) {
      const { body, table } = test;
      const { text, isComputed } = titleOf(test);
      const title = isComputed ? undefined : text;
      // Without a table, a parameter is `done` or a context.
      if (body && isOrdinary(test) && ((table && !test.item) || body.params.length === 0))
        this.tests.push({ ...test, suite: this, scope, body, title });
    }
    for (const { declaration: inner, ...rest } of blocks)
      if (inner?.body?.body.type === 'BlockStatement' && isOrdinary(inner))
        this.#readBlock({ ...rest, declaration: inner }, scope);
  }
}
