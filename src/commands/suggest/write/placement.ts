// Writes an example into its test file, as edits to that file.
import type * as t from '@babel/types';
import { Module, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { contains, endOf, ownNodesIn, startOf } from '../../../analysis/path.ts';
import { statementsOf } from '../../../analysis/tests/blocks.ts';
import { replacing } from '../../../analysis/text.ts';
import { memoized } from '../../../model/memoized.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Check } from '../checks/check.ts';
import { statementOf, type Suite, type SuiteTest } from '../scenario/suite.ts';
import {
  declaredBy,
  edited,
  insertion,
  isChecking,
  isInert,
  marginOf,
  methodOf,
} from '../scenario/syntax.ts';
import { RESULT } from '../worker/protocol.ts';
import type { Draft } from './drafts.ts';
import type { Example } from './examples.ts';
import type { Formatter } from './formatter.ts';
import { anchorOf, bareThrowOf, rowOf } from './forms.ts';
import { layOut, quoted } from './layout.ts';
import {
  assertionOf,
  awaitedSubjectOf,
  bodyOf,
  endingAssertionOf,
  hasBlankLines,
  type Spelling,
} from './statements.ts';

/** Calls that only pick from a value or a page. */
const LOOKS =
  /^(?:find\w*|text|map|filter|some|every|includes|has|at|keys|classes|attributes|exists)$/;

export interface Placement extends Required<Pick<Draft, 'edits' | 'trial'>> {
  /** The test as it will be. */
  text: string;
}

/** The last assertion after a statement that still looks at what the statement has done. */
function lastLookAfter(statement: t.Node, body: t.Node[]): t.Node {
  const acts = (node: t.Node): boolean =>
    !isInert(node) && !isChecking(node) && !LOOKS.test(methodOf(node));
  let last = statement;
  for (const next of body.slice(body.indexOf(statement) + 1)) {
    const asserts = next.type !== 'ReturnStatement' && contains(next, isChecking);
    if (contains(next, acts) || !(asserts || next.type === 'VariableDeclaration')) break;
    if (asserts) last = next;
  }
  return last;
}

/** At the end of the node's line, or where more code follows there, right behind it. */
function insertionAfter(node: t.Node, lines: string, gap: string): Edit {
  const rest = /^[ \t]*(?:\/\/.*)?(?=\r?\n|$)/.exec(moduleOf(node).source.slice(endOf(node)));
  if (rest) return insertion(endOf(node) + rest[0].length, `${gap}\n${lines}`);
  return insertion(endOf(node), `${sourceOf(node).endsWith(';') ? '' : ';'} ${lines.trim()}`);
}

export class Placer {
  readonly #suite: Suite;
  readonly #format: Formatter;

  constructor(suite: Suite, format: Formatter) {
    this.#suite = suite;
    this.#format = format;
  }

  #laidOut(text: string, margin: string, model = ''): string {
    const { style, snippetName: file } = this.#suite;
    return layOut(text, style.layout, { file, margin, model, width: style.width });
  }

  /** The formatter sees the code as deep in blocks as it will stand. */
  async #formatted(code: string, margin: string): Promise<string> {
    const depth = Math.round(margin.length / this.#suite.style.layout.indent.length);
    const wrapped = `${'{\n'.repeat(depth)}${code}${'\n}'.repeat(depth)}`;
    const lines = (await this.#format(wrapped)).split(/\r?\n/);
    const inner = lines.slice(depth, lines.length - depth).join('\n');
    return inner.startsWith(margin) && inner.trim() ? inner : code;
  }

  /** Adds the assertions of some examples to the test that they come from. */
  async assertions(test: SuiteTest, examples: Example[], spelling: Spelling): Promise<Placement> {
    const body = statementsOf(test.body);
    const margin = marginOf(body[0] ?? test.call);
    const styled = (text: string): Promise<string> =>
      this.#formatted(this.#laidOut(text, margin), margin);
    const replacements = new Map<t.Node, string>();
    const additions = memoized<Set<string>, t.Node>(() => new Set());
    for (const example of examples) {
      const { scenario, seen } = example.run;
      const { statement = test.call, assertion } = scenario.origin;
      const last = lastLookAfter(statement, body);
      const before = body.slice(0, body.indexOf(last) + 1);
      const result = scenario.binding ? sourceOf(scenario.binding) : awaitedSubjectOf(example);
      const hasContainer = before.flatMap(declaredBy).includes('container');
      const names = { result, container: hasContainer ? 'container' : 'document' };
      // The test has asserted already how the call ends.
      const isKnown = (it: Check): boolean =>
        (it.kind === 'error' || (it.actual === RESULT && !!seen.response)) &&
        example.checks.length > 1;
      for (const check of example.checks) {
        const bareThrow = check.kind === 'error' && bareThrowOf(scenario);
        const text =
          check.kind === 'error'
            ? endingAssertionOf(example, check)
            : assertionOf(check, names, spelling, test);
        const isOnCall = check.kind === 'result' || check.kind === 'error';
        const argument = check.matcher.slice('toThrow('.length, -1);
        if (bareThrow)
          replacements.set(statement, edited(statement, insertion(endOf(bareThrow) - 1, argument)));
        else if (isOnCall && !assertion && !scenario.binding) replacements.set(statement, text);
        else if (!isKnown(check)) additions(last).add(text);
      }
    }
    const edits: Edit[] = [];
    for (const [node, text] of replacements)
      edits.push(replacing(node, (await styled(text)).trimStart()));
    for (const node of body.filter((it) => additions(it).size > 0)) {
      const gap = !contains(node, isChecking) && hasBlankLines(test) ? '\n' : '';
      edits.push(insertionAfter(node, await styled([...additions(node)].join('\n')), gap));
    }
    const namesakes = test.suite.tests.filter(({ title }) => title === test.title);
    const position = namesakes.filter(({ call }) => startOf(call) < startOf(test.call)).length;
    const text = marginOf(test.call) + edited(statementOf(test.call), ...edits);
    return { edits, text, trial: { edits, title: test.title ?? '', position } };
  }

  /** Adds a row, and for its trial a copy of the test with no other row. */
  async row({ run, checks }: Example, title: string, mark: string): Promise<Placement> {
    const { source } = this.#suite.module;
    const { row = { start: 0, end: 0 }, test } = run.scenario.origin;
    const { table = test.call, call } = test;
    const [statement, text] = [statementOf(call), rowOf(run, checks, title) ?? ''];
    const lineStart = source.slice(source.lastIndexOf('\n', row.start) + 1, row.start);
    const isTemplate = table.type === 'TemplateLiteral';
    const edit = insertion(
      row.end,
      `${isTemplate ? '' : ','}${lineStart.trim() ? ' ' : `\n${lineStart}`}${text}`,
    );
    const copy = edited(
      statement,
      replacing(table, isTemplate ? `${sourceOf(table).split('${')[0]}${text}\n\`` : `[${text}]`),
      replacing(call.arguments[0] ?? call, JSON.stringify(mark)),
    );
    return {
      edits: [edit],
      text: row.start > startOf(statement) ? marginOf(statement) + edited(statement, edit) : text,
      trial: { edits: [insertion(endOf(statement), `;\n${copy};`)], title: mark, position: 0 },
    };
  }

  async test(
    example: Example,
    title: string,
    mark: string,
    spelling: Spelling,
  ): Promise<Placement> {
    const { style, snippetName } = this.#suite;
    const { call, body: callback } = example.run.scenario.origin.test;
    const anchor = anchorOf(example.run);
    const margin = marginOf(anchor);
    const code = bodyOf(example, spelling);
    const body = this.#laidOut(
      code,
      margin + style.layout.indent,
      sourceOf(call).replaceAll('\r', ''),
    );
    const isAsync = ownNodesIn(new Module(snippetName, code).program).some(
      (it) => it.type === 'AwaitExpression' || (it.type === 'ForOfStatement' && it.await),
    );
    const name = /^f?([\w$]+)/.exec(sourceOf(call))?.[1];
    const opening = `${isAsync ? 'async ' : ''}${callback.type === 'FunctionExpression' ? 'function ()' : '() =>'}`;
    const textOf = (own: string): string =>
      `${margin}${name}(${quoted(own, style.layout.quote)}, ${opening} {\n${body}\n${margin}})${style.layout.semicolons ? ';' : ''}`;
    const text = await this.#formatted(textOf(title), margin);
    return {
      edits: [insertionAfter(anchor, text, '\n')],
      text,
      trial: { edits: [insertionAfter(anchor, textOf(mark), '\n')], title: mark, position: 0 },
    };
  }
}
