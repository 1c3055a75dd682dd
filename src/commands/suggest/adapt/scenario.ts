// The part of a test that leads up to one call, perhaps with a value changed.
import type * as t from '@babel/types';
import { bare, isCall } from '../../../analysis/nodes.ts';
import { parse } from '../../../analysis/parse.ts';
import { contains, endOf, rootPath, startOf, walk } from '../../../analysis/path.ts';
import { applyEdits, replacing, textOf } from '../../../analysis/text.ts';
import type { Edit } from '../../../model/mutant.ts';
import { isTypeOnly } from '../inputs/names.ts';
import { typeEditsAt } from '../inputs/program.ts';
import { declaredBy, namesIn, type Suite, type TestCase } from './suite.ts';

const MAX_LENGTH = 3000;

/** One row of a table: for each of the test's parameters, its cell. */
export interface Row {
  cells: Map<string, t.Node>;
  /** What a new row is copied from. */
  start: number;
  end: number;
}

/** Where in the project's tests a scenario comes from. */
export interface Origin {
  test: TestCase;
  row?: Row;
  /** The statement of the test that holds the last call, unless that is in a helper or a block. */
  statement?: t.Node;
  /** The `expect(…).matcher(…)` around the last call, and the accessors that it looks through. */
  assertion?: { node: t.CallExpression; path: string[] };
  /** The statements with which the test cleans up. */
  tearDown: string;
}

export interface Change {
  /** Names the value. Those of its parts start alike. */
  key: string;
  /** What the tests call it, if anything. */
  name: string;
  /** For a title, such as `when status is "paid"`. Empty if it goes without saying. */
  clause: string;
  /** The new value as source text, where there is one. */
  value?: string;
  /** From 0, for a limit of the code, to 3, for a value that a person would hardly have chosen. */
  oddness: number;
}

export const parseIn = ({ snippetName }: Suite, text: string): t.Program =>
  parse(snippetName, text, { sourceType: 'module' }).program;

/** JSX drops the white space around a line break. */
const jsxTextOf = ({ value }: t.JSXText): string =>
  value.replace(/^\s*\n\s*|\s*\n\s*$/g, '').replace(/\s*\n\s*/g, ' ');

function elementCode(node: t.JSXElement | t.JSXFragment, text: string): string {
  const opening = node.type === 'JSXElement' ? node.openingElement : undefined;
  const name = opening ? textOf(text, opening.name) : 'undefined';
  const valueOf = (value: t.Node): string =>
    value.type === 'StringLiteral'
      ? JSON.stringify(value.value)
      : `(${plainCode(value.type === 'JSXExpressionContainer' ? value.expression : value, text)})`;
  const props = (opening?.attributes ?? []).map((it) =>
    it.type === 'JSXSpreadAttribute'
      ? `...${valueOf(it.argument)}`
      : `"${textOf(text, it.name)}": ${it.value ? valueOf(it.value) : 'true'}`,
  );
  const children = node.children.flatMap((it) => {
    if (it.type === 'JSXText') return jsxTextOf(it) ? JSON.stringify(jsxTextOf(it)) : [];
    return 'expression' in it && it.expression.type === 'JSXEmptyExpression' ? [] : valueOf(it);
  });
  const type = opening && /^[a-z][^.]*$/.test(name) ? `"${name}"` : name;
  return `$run.element(${[type, `{${props.join()}}`, ...children].join()})`;
}

/** Without types and JSX, and with imports made by the test file. */
function plainCode(root: t.Node, text: string): string {
  const edits: Edit[] = [];
  walk(rootPath(root), ({ node }) => {
    if (node.type === 'JSXElement' || node.type === 'JSXFragment')
      return edits.push(replacing(node, elementCode(node, text))) < 0;
    if (node.type === 'Import') edits.push(replacing(node, '$run.load'));
    // The parentheses of `(a) as B` must stay balanced.
    edits.push(
      ...typeEditsAt(node, text).map((edit) =>
        isTypeOnly(node)
          ? edit
          : { ...edit, text: /^[\s()]*/.exec(text.slice(edit.start, edit.end))![0] },
      ),
    );
    return !isTypeOnly(node);
  });
  return applyEdits(text.slice(0, endOf(root)), edits).slice(startOf(root));
}

export class Scenario {
  readonly origin: Origin;
  readonly text: string;
  readonly changes: Change[];
  readonly root: t.Program;
  readonly setUp: t.Statement[];
  readonly last: t.Statement;
  /** The last call, without any `await`. */
  readonly subject: t.Node;
  /** What its result is given to. */
  readonly binding: t.Node | undefined;

  /** Undefined for text that is no scenario. */
  static from(origin: Origin, text: string, changes: Change[] = []): Scenario | undefined {
    if (text.length > MAX_LENGTH) return undefined;
    try {
      const root = parseIn(origin.test.suite, text);
      if (origin.tearDown) parseIn(origin.test.suite, origin.tearDown);
      const last = root.body.at(-1);
      const declarator =
        last?.type === 'VariableDeclaration' ? last.declarations.at(-1) : undefined;
      const action = last?.type === 'ExpressionStatement' ? last.expression : declarator?.init;
      return action ? new Scenario(origin, text, changes, root, action, declarator?.id) : undefined;
    } catch {
      return undefined;
    }
  }

  private constructor(
    origin: Origin,
    text: string,
    changes: Change[],
    root: t.Program,
    action: t.Node,
    binding?: t.Node,
  ) {
    this.origin = origin;
    this.text = text;
    this.changes = changes;
    this.root = root;
    this.setUp = root.body.slice(0, -1);
    this.last = root.body.at(-1)!;
    this.subject = bare(action);
    this.binding = binding;
  }

  get suite(): Suite {
    return this.origin.test.suite;
  }

  get locals(): string[] {
    return this.root.body.filter((it) => !isTypeOnly(it)).flatMap(declaredBy);
  }

  get outerNames(): Set<string> {
    return namesIn(this.root);
  }

  get oddness(): number {
    return this.changes.reduce((sum, { oddness }) => sum + oddness, 0);
  }

  /** The lower, the nearer to the test that it comes from, and the easier to read. */
  get cost(): number {
    return 100 * this.changes.length + 40 * this.oddness + this.text.length / 8;
  }

  textOf(node: t.Node): string {
    return textOf(this.text, node);
  }

  /** A change takes the place of an earlier one to the same value. */
  changed(text: string, change?: Change): Scenario | undefined {
    const isReplaced = ({ key }: Change): boolean =>
      change !== undefined &&
      (`${key}/`.startsWith(`${change.key}/`) || change.key.startsWith(`${key}/`));
    const changes = [...this.changes.filter((it) => !isReplaced(it)), ...(change ? [change] : [])];
    return text === this.text ? undefined : Scenario.from(this.origin, text, changes);
  }

  /** As plain JavaScript that tells `$run` how the last call ended. */
  compiled(): string {
    const { text, binding, last, subject } = this;
    const { tearDown } = this.origin;
    // A promise that is kept in a variable is awaited later, perhaps after a fake clock has moved.
    const awaits = !binding || contains(last, ({ type }) => type === 'AwaitExpression');
    const kept = isCall(subject)
      ? 'else if ($run.isPromise($value)) $value.then(null, () => {});'
      : '';
    return `$run.locals = { ${this.locals.map((name) => `get ${name}() { return ${name} }`).join()} };
      $run.tearDown = async () => { ${tearDown && plainCode(parseIn(this.suite, tearDown), tearDown)}\n};
      ${this.setUp.map((it) => `${plainCode(it, text)};`).join('\n')}
      let $ending = 'returns', $value;
      try {
        $value = (${plainCode(subject, text)});
        if (${awaits} && $run.isPromise($value)) { $ending = 'resolves'; $value = await $value; } ${kept}
      } catch ($error) { $ending = $ending === 'resolves' ? 'rejects' : 'throws'; $value = $error; }
      ${binding ? `const ${plainCode(binding, text)} = /throws|rejects/.test($ending) ? [] : $value;` : ''}
      $run.look($ending, $value);`;
  }
}
