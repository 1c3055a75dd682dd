// Turns a scenario into plain JavaScript, which a worker can run without the project's transform.
import type * as t from '@babel/types';
import { Module, moduleOf, sourceOf } from '../../../analysis/modules/module.ts';
import { isCall, isTypeWrapper } from '../../../analysis/nodes.ts';
import { contains, endOf, rootPath, startOf, walk } from '../../../analysis/path.ts';
import { isRelative } from '../../../analysis/resolve.ts';
import { replacing } from '../../../analysis/text.ts';
import { cached } from '../../../model/memoized.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { CompiledScenario } from '../worker/protocol.ts';
import { isFromRunner } from '../write/style.ts';
import type { Scenario } from './scenario.ts';
import { edited, isTypeOnly, namesIn } from './syntax.ts';

/** JSX drops the white space around a line break. */
const jsxTextOf = ({ value }: t.JSXText): string =>
  value.replace(/^\s*\n\s*|\s*\n\s*$/g, '').replace(/\s*\n\s*/g, ' ');

function elementCode(node: t.JSXElement | t.JSXFragment): string {
  const opening = node.type === 'JSXElement' ? node.openingElement : undefined;
  const name = opening ? sourceOf(opening.name) : 'undefined';
  const codeOf = (value: t.Node): string =>
    value.type === 'StringLiteral'
      ? JSON.stringify(value.value)
      : `(${plainCode(value.type === 'JSXExpressionContainer' ? value.expression : value)})`;
  const props = (opening?.attributes ?? []).map((it) =>
    it.type === 'JSXSpreadAttribute'
      ? `...${codeOf(it.argument)}`
      : `"${sourceOf(it.name)}": ${it.value ? codeOf(it.value) : 'true'}`,
  );
  const children = node.children.flatMap((it) => {
    if (it.type === 'JSXText') return jsxTextOf(it) ? JSON.stringify(jsxTextOf(it)) : [];
    return 'expression' in it && it.expression.type === 'JSXEmptyExpression' ? [] : codeOf(it);
  });
  const type = opening && /^[a-z][^.]*$/.test(name) ? `"${name}"` : name;
  return `$run.element(${[type, `{${props.join()}}`, ...children].join()})`;
}

/** Without types and JSX, and with imports made by the test file. */
function plainCode(root: t.Node): string {
  const { source } = moduleOf(root);
  const edits: Edit[] = [];
  // The parentheses of `(a) as B` must stay balanced.
  const erase = (start: number, end: number): number =>
    edits.push({ start, end, text: /^[\s()]*/.exec(source.slice(start, end))?.[0] ?? '' });
  walk(rootPath(root), ({ node }) => {
    const isElement = node.type === 'JSXElement' || node.type === 'JSXFragment';
    if (isElement) edits.push(replacing(node, elementCode(node)));
    else if (node.type === 'Import') edits.push(replacing(node, '$run.load'));
    // The `?` of an optional parameter stands in front of its annotation.
    else if (isTypeOnly(node))
      erase(startOf(node) - Number(source[startOf(node) - 1] === '?'), endOf(node));
    else if (isTypeWrapper(node)) {
      erase(startOf(node), startOf(node.expression));
      erase(endOf(node.expression), endOf(node));
    }
    return !isElement && !isTypeOnly(node);
  });
  return edited(root, ...edits);
}

/** The body of an async function that tells `$run` how the last call ended. */
export function codeOf({ binding, last, subject, setUp, locals, origin, suite }: Scenario): string {
  const tearDown =
    origin.tearDown && plainCode(new Module(suite.snippetName, origin.tearDown).program);
  // A promise that is kept in a variable is awaited later, perhaps after a fake clock has moved.
  const awaits = !binding || contains(last, ({ type }) => type === 'AwaitExpression');
  return `$run.locals = { ${locals.map((name) => `get ${name}() { return ${name} }`).join()} };
    $run.tearDown = async () => { ${tearDown}\n};
    ${setUp.map((it) => `${plainCode(it)};`).join('\n')}
    let $ending = 'returns', $value;
    $run.endSetUp();
    try {
      $value = (${plainCode(subject)});
      if (${awaits} && $run.isPromise($value)) { $ending = 'resolves'; $value = await $value; }
      else if (${isCall(subject)} && $run.isPromise($value)) $value.then(null, () => {});
    } catch ($error) { $ending = $ending === 'resolves' ? 'rejects' : 'throws'; $value = $error; }
    ${binding ? `const ${plainCode(binding)} = /throws|rejects/.test($ending) ? [] : $value;` : ''}
    await $run.look($ending, $value);`;
}

export const compile = cached((scenario: Scenario): CompiledScenario => {
  const { origin, root, locals, suite, isAsWritten } = scenario;
  const { scope } = origin.test;
  const used = namesIn(root);
  const outer = suite
    .namesAt(scope)
    .filter((it) => !locals.includes(it) && !isFromRunner(suite.importNamed(it)));
  // A library or a namespace holds nothing to assert, but a spy may be on it.
  const isData = (name: string): boolean => {
    const imported = suite.importNamed(name);
    return !imported || (imported.imported !== '*' && isRelative(imported.specifier));
  };
  return {
    scope: scope.id,
    code: codeOf(scenario),
    watched: outer.filter(
      (it) => isData(it) && (used.has(it) || suite.valueOf(it, scope)?.isFresh),
    ),
    holders: suite.isPlain ? [] : outer,
    confinement: isAsWritten && !origin.isConditional ? 'off' : suite.isNew ? 'all' : 'exits',
  };
});
