// A test file with its set-up and without its tests. In their place each scope offers its names.
import { calleeOf, propertyName, rootName } from '../../../analysis/nodes.ts';
import { contains, endOf, startOf } from '../../../analysis/path.ts';
import { applyEdits, replacing } from '../../../analysis/text.ts';
import { SWITCH } from '../../../model/switch-name.ts';
import { isFromRunner } from '../write/style.ts';
import { chainOf, declaresTests, statementOf, type Scope, type Suite } from './suite.ts';
import { declaredBy, insertion } from './syntax.ts';

const STAND_IN = 'flipmut$standIn';
const API = 'flipmut$api';
const MAX_CHILDREN = 12;
const OF_COMMON_JS = ['require', '__dirname', '__filename'];

/** The project's own transform compiles this function, and scenarios make their elements with it. */
function elementMaker(): string {
  const makers = Array.from({ length: MAX_CHILDREN + 1 }, (_, count) => {
    const children = Array.from({ length: count }, (__, position) => `{children[${position}]}`);
    return `() => <Type {...props}>${children.join('')}</Type>`;
  });
  return `(Type = (<></>).type, props, ...children) => [${makers.join()}][children.length]()`;
}

function headerOf({ style: { dialect, by }, imports, module: { program } }: Suite): string {
  const module = JSON.stringify(dialect.module);
  const loading = imports.find(isFromRunner)?.by;
  const api =
    (loading ?? (dialect.defaultLoading === 'import' ? 'import' : undefined)) === 'import'
      ? `import * as ${API} from ${module};`
      : `const ${API} = ${loading ? `require(${module})` : 'globalThis'};`;
  const load = by === 'import' ? 'import(/* @vite-ignore */ name)' : 'require(name)';
  const hasElements = contains(program, ({ type }) => type === 'JSXElement');
  return `;${api} const ${STAND_IN} = { realm: globalThis, api: ${API}, load: async (name) => ${load}, element: ${hasElements ? elementMaker() : 'undefined'} }; ${SWITCH}.task(${STAND_IN});`;
}

function offerOf(suite: Suite, scope: Scope): string {
  // The worker loads a new file's imports, so that one stand-in serves all such files.
  const names = suite.isNew ? [] : suite.namesAt(scope);
  const own = [
    ...names,
    ...OF_COMMON_JS.filter((it) => suite.module.source.includes(it) && !names.includes(it)),
  ];
  // The innermost declaration of a name comes last, and decides.
  const isVariable = new Map(
    chainOf(scope)
      .flatMap(({ body }) => body)
      .flatMap((it) =>
        declaredBy(it).map((name) => [
          name,
          it.type === 'VariableDeclaration' && /^(?:let|var)$/.test(it.kind),
        ]),
      ),
  );
  const members = own.map(
    (name) =>
      `get ${name}() { return ${name} },${isVariable.get(name) ? ` set ${name}(flipmut$value) { ${name} = flipmut$value },` : ''}`,
  );
  for (const name of ['expect', suite.style.dialect.mockApi].filter((it) => !names.includes(it)))
    members.push(`get ${name}() { return ${API}.${name} ?? ${name} },`);
  return `\n;${STAND_IN}.declare(${scope.id}, { ${members.join(' ')} });\n`;
}

export function standInOf(suite: Suite): string {
  const { module, scopes, style } = suite;
  const { program, source } = module;
  if (suite.isNew)
    return `${style.header}\n// @ts-nocheck\n${headerOf(suite)}${scopes.map((it) => offerOf(suite, it)).join('')}`;
  const first = program.directives[0] ?? program.body[0] ?? program;
  const edits = [
    // After the comments that choose an environment, which Jest reads only at the very top.
    insertion(startOf(first), '// @ts-nocheck\n'),
    insertion(program.directives.at(-1)?.end ?? startOf(first), headerOf(suite)),
  ];
  for (const scope of scopes) {
    const { call, body } = scope;
    // Jobs must run one after another, and `only` would hide the other scopes.
    const [table, name] = [
      call && calleeOf(call.callee),
      (call && rootName(call.callee)?.replace(/^f/, '')) ?? '',
    ];
    if (call)
      edits.push(replacing(table ?? call.callee, table ? `${name}.${propertyName(table)}` : name));
    for (const statement of body)
      if (
        declaresTests(statement) &&
        !scopes.some((it) => it.call && statementOf(it.call) === statement)
      )
        edits.push(replacing(statement, ';'));
    const block = call?.arguments.find((it) => 'body' in it);
    edits.push(insertion(block ? endOf(block) - 1 : source.length, offerOf(suite, scope)));
  }
  return applyEdits(source, edits);
}
