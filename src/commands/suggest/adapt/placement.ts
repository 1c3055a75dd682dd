// Where an example goes in its test file, as edits to that file.
import type * as t from '@babel/types';
import { bare, isCall, propertyName } from '../../../analysis/nodes.ts';
import { contains, endOf, nodesIn, startOf } from '../../../analysis/path.ts';
import { applyEdits, replacing, textOf } from '../../../analysis/text.ts';
import type { Edit } from '../../../model/mutant.ts';
import { isAssertion } from '../inputs/names.ts';
import { isCallOrNew } from '../inputs/program.ts';
import { layOut, quoted } from '../write/layout.ts';
import type { Formatter } from '../write/test-file.ts';
import type { Check } from './check.ts';
import { isInert } from './cut.ts';
import type { Example } from './examples.ts';
import { parseIn } from './scenario.ts';
import {
  assertionOf,
  bodyOf,
  endingAssertionOf,
  isRender,
  withContainer,
  needsContainer,
  type Spelling,
} from './statements.ts';
import { statementsOf, type Scope, type Suite, type TestCase } from './suite.ts';
import type { Run } from './trials.ts';
import { OTHER_METHOD } from './variations.ts';

const MAX_REPEATED_CALL = 70;
const LOOKS_AT_PAGE = /\b(?:container|screen|wrapper|document)\b|(?:get|query|find)(?:All)?By/;

const insertion = (start: number, text: string): Edit => ({ start, end: start, text });

/** The `toThrow()` around a scenario's call, if that says nothing of the error yet. */
function bareThrowOf({ scenario }: Run): t.CallExpression | undefined {
  const { node } = scenario.origin.assertion ?? {};
  const isBare =
    node &&
    /^toThrow(?:Error)?$/.test(propertyName(node.callee) ?? '') &&
    node.arguments.length === 0;
  return isBare && !/\.not\s*\.\w+$/.test(scenario.suite.textOf(node.callee)) ? node : undefined;
}

/** Whether an example's assertions can go into the test that it comes from. */
export function fitsIntoTest(run: Run, checks: Check[]): boolean {
  const { scenario, seen } = run;
  const {
    changes,
    binding,
    suite,
    origin: { test, statement, assertion },
  } = scenario;
  if (
    changes[0] ||
    !statement ||
    test.table ||
    test.title === undefined ||
    test.callback.body.type !== 'BlockStatement'
  )
    return false;
  if (statement.type === 'ReturnStatement') return false;
  // A test that never looks at the page is about something else.
  if (checks.some(({ kind }) => kind === 'page') && !LOOKS_AT_PAGE.test(suite.textOf(test.call)))
    return false;
  const onCall = checks.filter(({ kind }) => kind === 'result' || kind === 'error');
  const [check] = onCall;
  if (!check || (binding?.type === 'Identifier' && onCall.every(({ kind }) => kind === 'result')))
    return true;
  if (check.kind === 'error' && bareThrowOf(run))
    return check.matcher.startsWith('toThrow(') && check.matcher !== 'toThrow()';
  if (!assertion)
    return !binding && onCall.length === 1 && statement.type === 'ExpressionStatement';
  const hasEffects = [...seen.calls.values()].some((calls) => calls.length > 0);
  return !hasEffects && scenario.textOf(scenario.subject).length <= MAX_REPEATED_CALL;
}

/** The text of a new row, if the table's test can say what an example has found. */
export function rowOf(
  { scenario, base, seen }: Run,
  checks: Check[],
  title = '',
): string | undefined {
  const {
    origin: { row, assertion, test },
    suite,
    setUp,
  } = scenario;
  if (
    !row ||
    !assertion ||
    !base ||
    seen.ending !== base.seen.ending ||
    checks.some(({ kind }) => kind !== 'result' && kind !== 'error')
  )
    return undefined;
  const cellOf = (node: t.Node): [t.Node, t.Node] | undefined => {
    const { id, init } = (node.type === 'VariableDeclaration' && node.declarations[0]) || {};
    const cell = id?.type === 'Identifier' && row.cells.get(id.name);
    return cell && init ? [cell, init] : undefined;
  };
  const restOf = ({ root, text }: Run['scenario']): string =>
    root.body.flatMap((it) => (cellOf(it) ? [] : textOf(text, it))).join();
  if (restOf(scenario) !== restOf(base.scenario)) return undefined;
  const texts = new Map(
    setUp.flatMap((it) =>
      cellOf(it) ? [[cellOf(it)![0], scenario.textOf(cellOf(it)![1])] as const] : [],
    ),
  );
  const [expected] = assertion.node.arguments;
  const cell = expected?.type === 'Identifier' ? row.cells.get(expected.name) : undefined;
  const value = assertion.path.reduce(
    (part, key) => part?.parts?.get(key),
    seen.value as typeof seen.value | undefined,
  );
  const now = checks[0]!.kind === 'error' ? seen.value.parts?.get('.message')?.text : value?.text;
  if (cell && (now === undefined || texts.has(cell))) return undefined;
  if (cell) texts.set(cell, now!);
  for (const [name, other] of row.cells)
    if (
      other.type === 'StringLiteral' &&
      !nodesIn(test.callback.body).some((it) => it.type === 'Identifier' && it.name === name)
    )
      texts.set(other, JSON.stringify(title));
  const flat = (text: string): string =>
    layOut(`_(${text})`, suite.style.layout, { file: suite.snippetName, width: Infinity }).replace(
      /^_\(|\);?$/g,
      '',
    );
  const edits = [...texts].map(([node, text]) =>
    replacing(node, text === suite.textOf(node) ? text : flat(text)),
  );
  return applyEdits(suite.source.slice(0, row.end), edits).slice(row.start);
}

/** Whether a statement does no more than look at what has happened. */
function onlyLooks(statement: t.Node): boolean {
  const acts = (node: t.Node): boolean =>
    isCallOrNew(node) &&
    !isAssertion(node) &&
    !isInert(node) &&
    !/^(?:find\w*|text|map|filter|some|every|includes|has|at|keys|classes|attributes|exists)$/.test(
      propertyName(node.callee) ?? '',
    );
  return (
    (statement.type === 'VariableDeclaration' || contains(statement, isAssertion)) &&
    statement.type !== 'ReturnStatement' &&
    !contains(statement, acts)
  );
}

/** The statement that a new test follows, which is mostly the test that it comes from. */
export function anchorOf({ scenario, base }: Run): t.Node {
  const { suite, scope, statement } = scenario.origin.test;
  const subjectOf = ({ title }: Scope): string | undefined => /[\w$]+/.exec(title)?.[0];
  const other = scenario.changes.find(({ key }) => key === OTHER_METHOD);
  // A `describe` that is named after one method is no place for a test of another.
  const leaves =
    other &&
    scope.statement &&
    scope.setUp.length === 0 &&
    (scope.parent!.statement || scope.parent!.setUp.length > 0) &&
    base?.scenario.text.includes(`${subjectOf(scope)}(`);
  if (!leaves) return statement;
  const home = suite.scopes.find(
    (it) => it.parent === scope.parent && it.setUp.length === 0 && subjectOf(it) === other.name,
  );
  return home?.body.at(-1) ?? scope.statement!;
}

export class Placer {
  readonly #suite: Suite;
  readonly #format: Formatter;

  constructor(suite: Suite, format: Formatter) {
    this.#suite = suite;
    this.#format = format;
  }

  /** Statements in the file's style. Those that it has already stay as they are written. */
  #laidOut(text: string, margin: string, model: string): string {
    const { style, snippetName: file, width } = this.#suite;
    const lines = parseIn(this.#suite, text)
      .body.filter(({ type }) => type !== 'EmptyStatement')
      .map((node, position) => {
        const own = textOf(text, node).replace(/\s+;$/, '');
        const gap = position > 0 && /\n\s*\n[\s;]*$/.test(text.slice(0, startOf(node))) ? '\n' : '';
        return (
          gap +
          (model.includes(`\n${margin}${own}`)
            ? margin + own
            : layOut(own, style.layout, { file, margin, width }))
        );
      });
    return lines.join('\n');
  }

  /** The formatter sees the code as deep in blocks as it will stand. */
  async #formatted(code: string, margin: string): Promise<string> {
    const depth = Math.round(margin.length / this.#suite.style.layout.indent.length);
    const wrapped = `${'{\n'.repeat(depth)}${code}${'\n}'.repeat(depth)}`;
    const lines = (await this.#format(wrapped)).split(/\r?\n/);
    const inner = lines.slice(depth, lines.length - depth).join('\n');
    return inner.startsWith(margin) && inner.trim() ? inner : code;
  }

  /** At the end of the node's line, or where more code follows there, right behind it. */
  #after(node: t.Node, lines: string, gap: string): Edit {
    const rest = /^[ \t]*(?:\/\/.*)?(?=\r?\n|$)/.exec(this.#suite.source.slice(endOf(node)));
    if (rest) return insertion(endOf(node) + rest[0].length, `${gap}\n${lines}`);
    return insertion(
      endOf(node),
      `${this.#suite.textOf(node).endsWith(';') ? '' : ';'} ${lines.trim()}`,
    );
  }

  /** Adds the assertions of some examples to the test that they come from. */
  async assertions(test: TestCase, examples: Example[], spelling: Spelling): Promise<Edit[]> {
    const suite = this.#suite;
    const body = statementsOf(test.callback);
    const margin = suite.marginOf(body[0]!);
    const styled = (text: string): Promise<string> =>
      this.#formatted(this.#laidOut(text, margin, ''), margin);
    const replacements = new Map<t.Node, Edit>();
    const additions = new Map<t.Node, string[]>();
    for (const example of examples) {
      const { scenario, seen } = example.run;
      const {
        binding,
        origin: { assertion },
      } = scenario;
      const statement = scenario.origin.statement!;
      const subject = `${seen.ending === 'resolves' ? 'await ' : ''}${scenario.textOf(scenario.subject)}`;
      const before = body.slice(0, body.indexOf(statement) + 1);
      const hasContainer =
        !needsContainer(example) || before.some((it) => /\bcontainer\b/.test(suite.textOf(it)));
      const render = hasContainer ? undefined : before.findLast((it) => isRender(suite.textOf(it)));
      if (render)
        replacements.set(
          render,
          replacing(
            render,
            (
              await this.#formatted(margin + withContainer(suite.textOf(render)), margin)
            ).trimStart(),
          ),
        );
      const names = {
        result: binding?.type === 'Identifier' ? binding.name : subject,
        container: hasContainer || render ? 'container' : 'document',
        declarations: '',
      };
      let last = statement;
      for (const next of body.slice(before.length)) {
        if (!onlyLooks(next)) break;
        if (contains(next, isAssertion)) last = next;
      }
      names.declarations = suite.source.slice(startOf(body[0]!), endOf(last));
      for (const check of example.checks) {
        const bareThrow = check.kind === 'error' && bareThrowOf(example.run);
        const text =
          check.kind === 'error'
            ? endingAssertionOf(example, check)
            : assertionOf(check, names, spelling);
        if (bareThrow) {
          const filled = applyEdits(suite.source.slice(0, endOf(statement)), [
            insertion(
              endOf(bareThrow) - 1,
              check.matcher
                .slice('toThrow('.length, -1)
                .replace(/^".*"$/, (it) =>
                  quoted(JSON.parse(it) as string, suite.style.layout.quote),
                ),
            ),
          ]).slice(startOf(statement));
          replacements.set(
            statement,
            replacing(
              statement,
              (
                await (filled.includes('\n')
                  ? this.#formatted(margin + filled, margin)
                  : styled(filled))
              ).trimStart(),
            ),
          );
        } else if (!assertion && !binding && (check.kind === 'result' || check.kind === 'error'))
          replacements.set(statement, replacing(statement, (await styled(text)).trimStart()));
        // The test has asserted already that the call fails.
        else if (check.kind !== 'error' || example.checks.length === 1)
          additions.set(last, [...(additions.get(last) ?? []), text]);
      }
    }
    const edits = [...replacements.values()];
    for (const [last, texts] of additions) {
      const gap =
        last === body.at(-1) &&
        !contains(last, isAssertion) &&
        /\n\s*\n/.test(suite.textOf(test.call))
          ? '\n'
          : '';
      edits.push(this.#after(last, await styled([...new Set(texts)].join('\n')), gap));
    }
    return edits;
  }

  /** Adds a row, and for its trial a copy of the test with no other row. */
  row(
    { run, checks }: Example,
    title: string,
    trialTitle: string,
  ): { edit: Edit; trial: Edit; text: string } {
    const suite = this.#suite;
    const { row, test } = run.scenario.origin;
    const text = rowOf(run, checks, title)!;
    const start = suite.source.slice(suite.source.lastIndexOf('\n', row!.start) + 1, row!.start);
    const isTemplate = test.table!.node.type === 'TemplateLiteral';
    const edit = insertion(
      row!.end,
      `${isTemplate ? '' : ','}${start.trim() ? ' ' : `\n${start}`}${text}`,
    );
    const { callee } = test.call;
    const table = isCall(callee) ? callee.arguments[0]! : test.table!.node;
    const alone = isTemplate ? `${suite.textOf(table).split('${')[0]}${text}\n\`` : `[${text}]`;
    const copy = applyEdits(suite.source.slice(0, endOf(test.statement)), [
      replacing(table, alone),
      replacing(test.call.arguments[0]!, JSON.stringify(trialTitle)),
    ]);
    return {
      edit,
      text,
      trial: insertion(endOf(test.statement), `;\n${copy.slice(startOf(test.statement))};`),
    };
  }

  async test(example: Example, title: string, spelling: Spelling): Promise<Edit> {
    const suite = this.#suite;
    const { scenario } = example.run;
    const { test } = scenario.origin;
    const { layout } = suite.style;
    const anchor = anchorOf(example.run);
    const margin = suite.marginOf(anchor);
    const code = [example, ...(example.alike ?? [])].map((it) => bodyOf(it, spelling)).join('\n');
    const body = this.#laidOut(
      code,
      margin + layout.indent,
      suite.textOf(test.call).replaceAll('\r', ''),
    );
    const isAsync = parseIn(suite, code).body.some((it) =>
      contains(
        it,
        (node) => node.type === 'AwaitExpression' || (node.type === 'ForOfStatement' && node.await),
      ),
    );
    let name: t.Node = test.call.callee;
    while (name.type !== 'Identifier')
      name =
        'object' in name
          ? name.object
          : 'callee' in name
            ? name.callee
            : bare((name as t.TaggedTemplateExpression).tag);
    const opening = test.callback.type === 'FunctionExpression' ? 'function () {' : '() => {';
    const text = `${margin}${name.name.replace(/^f/, '')}(${quoted(title, layout.quote)}, ${isAsync ? 'async ' : ''}${opening}\n${body}\n${margin}})${layout.semicolons ? ';' : ''}`;
    return this.#after(anchor, await this.#formatted(text, margin), '\n');
  }
}
