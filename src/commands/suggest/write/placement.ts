// Writes an example into its test file, as edits to that file.
import type * as t from '@babel/types';
import { Module, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { contains, endOf, ownNodesIn, startOf } from '../../../analysis/path.ts';
import { statementsOf } from '../../../analysis/tests/blocks.ts';
import { replacing } from '../../../analysis/text.ts';
import { memoized } from '../../../model/memoized.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Suite, SuiteTest } from '../scenario/suite.ts';
import { edited, insertion, isChecking, isInert, marginOf, methodOf } from '../scenario/syntax.ts';
import type { Draft } from './drafts.ts';
import type { Example } from './examples.ts';
import type { Formatter } from './formatter.ts';
import { bareThrowOf, placeOf, rowOf } from './forms.ts';
import { layOut, quoted } from './layout.ts';
import { assertionOf, awaitedSubjectOf, bodyOf, hasBlankLines } from './statements.ts';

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

/** The project's formatter sees the code as deep in blocks as it will stand. */
async function formatted(
  code: string,
  margin: string,
  { style }: Suite,
  format: Formatter,
): Promise<string> {
  const depth = Math.round(margin.length / style.layout.indent.length);
  const lines = (await format(`${'{\n'.repeat(depth)}${code}${'\n}'.repeat(depth)}`)).split(
    /\r?\n/,
  );
  const inner = lines.slice(depth, lines.length - depth).join('\n');
  return inner.startsWith(margin) && inner.trim() ? inner : code;
}

/** Adds the assertions of some examples to the test that they come from. */
export async function placeAssertions(
  test: SuiteTest,
  examples: Example[],
  mark: string,
  format: Formatter,
): Promise<Placement> {
  const { suite, call } = test;
  const body = statementsOf(test.body);
  const margin = marginOf(body[0] ?? call);
  const styled = (text: string): Promise<string> =>
    formatted(layOut(text, suite.style.layout, suite.snippetName, margin), margin, suite, format);
  const edits: Edit[] = [];
  const additions = memoized<Set<string>, t.Node>(() => new Set());
  for (const example of examples) {
    const { scenario } = example.run;
    const { statement = call } = scenario.origin;
    const last = lastLookAfter(statement, body);
    const result = scenario.binding ? sourceOf(scenario.binding) : awaitedSubjectOf(example);
    for (const check of example.checks)
      if (check.kind !== 'error') additions(last).add(assertionOf(check, result, suite));
      else {
        const argument = insertion(
          endOf(bareThrowOf(scenario) ?? statement) - 1,
          check.matcher.slice('toThrow('.length, -1),
        );
        edits.push(replacing(statement, (await styled(edited(statement, argument))).trimStart()));
      }
  }
  for (const node of body.filter((it) => additions(it).size > 0)) {
    const gap = !contains(node, isChecking) && hasBlankLines(test) ? '\n' : '';
    edits.push(insertionAfter(node, await styled([...additions(node)].join('\n')), gap));
  }
  const text = marginOf(call) + edited(test.statement, ...edits);
  const marking = replacing(call.arguments[0] ?? call, JSON.stringify(mark));
  return { edits, text, trial: { edits: [marking, ...edits], title: mark } };
}

/** Adds a row, and for its trial a copy of the test with no other row. */
export function placeRow({ run, checks }: Example, title: string, mark: string): Placement {
  const { row = { start: 0, end: 0 }, test } = run.scenario.origin;
  const { table = test.call, call, statement } = test;
  const { source } = test.suite.module;
  const text = rowOf(run, checks, title) ?? '';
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
    trial: { edits: [insertion(endOf(statement), `;\n${copy};`)], title: mark },
  };
}

export async function placeTest(
  examples: [Example, ...Example[]],
  title: string,
  mark: string,
  format: Formatter,
): Promise<Placement> {
  const [example] = examples;
  const { call, body: callback, suite } = example.run.scenario.origin.test;
  const { layout } = suite.style;
  const { anchor } = placeOf(example.run);
  const [margin, code] = [marginOf(anchor), examples.map(bodyOf).join('\n')];
  const body = layOut(code, layout, suite.snippetName, margin + layout.indent);
  const isAsync = ownNodesIn(new Module(suite.snippetName, code).program).some(
    (it) => it.type === 'AwaitExpression' || (it.type === 'ForOfStatement' && it.await),
  );
  const name = /^f?([\w$]+)/.exec(sourceOf(call))?.[1];
  const opening = `${isAsync ? 'async ' : ''}${callback.type === 'FunctionExpression' ? 'function ()' : '() =>'}`;
  const textOf = (own: string): string =>
    `${margin}${name}(${quoted(own, layout.quote)}, ${opening} {\n${body}\n${margin}})${layout.semicolons ? ';' : ''}`;
  const text = await formatted(textOf(title), margin, suite, format);
  return {
    edits: [insertionAfter(anchor, text, '\n')],
    text,
    trial: { edits: [insertionAfter(anchor, textOf(mark), '\n')], title: mark },
  };
}
