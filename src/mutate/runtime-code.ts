import type { Node, Program } from '@babel/types';
import { dottedName, isCall, isNamed, isTypeWrapper, rootName } from '../analysis/nodes.ts';
import { isFunction, rootPath, walk, type Path } from '../analysis/path.ts';

const TYPE_KEYS = new Set([
  'typeAnnotation',
  'typeParameters',
  'typeArguments',
  'returnType',
  'superTypeParameters',
  'implements',
  'predicate',
]);
const TYPESCRIPT_WITH_CODE =
  /^TS(?:ParameterProperty|ModuleDeclaration|ModuleBlock|ExportAssignment)$/;
const NEVER_CODE =
  /^(?:Import(?:Declaration|Attribute)|Export(?:All|(?:Default|Namespace)?Specifier)|Directive|Declare|Interface|TypeAlias|OpaqueType|Enum)/;

// A bundler, compiler or test runner reads these calls as text, before any code runs.
const READ_AT_BUILD_TIME = [
  /^require(?:\.(?:resolve|context))?$/,
  /^import\.meta\.(?:glob\w*|resolve|hot\.\w+)$/,
  /^(?:vi|jest)\.(?:mock|unmock|hoisted|enableAutomock|disableAutomock)$/,
  /^(?:define(?:Props|Emits|Expose|Options|Slots|Model|PageMeta)|withDefaults)$/,
];
const ANGULAR_SIGNAL_MACROS = /^(?:input|model|output|(?:view|content)Child(?:ren)?)$/;

function isMacro(callee: Node, imports: Map<string, string>): boolean {
  if (callee.type === 'Import') return true;
  const name = dottedName(callee) ?? '';
  if (READ_AT_BUILD_TIME.some((pattern) => pattern.test(name))) return true;
  const root = rootName(callee) ?? '';
  const module = imports.get(root) ?? '';
  return (
    /[./]macro$/.test(module) || (module === '@angular/core' && ANGULAR_SIGNAL_MACROS.test(root))
  );
}

/** `import.meta.vitest?.test(…)`, also with `.each(…)` and the like in between. */
function isInSourceTest(callee: Node): boolean {
  if (dottedName(callee)?.startsWith('import.meta.vitest.')) return true;
  return isCall(callee) && isInSourceTest(callee.callee);
}

/** `() => User` and `() => [User]` name a type, which a compiler may read as text. */
function namesType(node: Node): boolean {
  if (node.type !== 'ArrowFunctionExpression') return false;
  const [value] = node.body.type === 'ArrayExpression' ? node.body.elements : [node.body];
  return value?.type === 'Identifier';
}

function isRuntimeCode({ node, parent, key }: Path, imports: Map<string, string>): boolean {
  if (TYPE_KEYS.has(key) || NEVER_CODE.test(node.type)) return false;
  if ('declare' in node && node.declare) return false;
  if (node.type.startsWith('TS'))
    return isTypeWrapper(node) || TYPESCRIPT_WITH_CODE.test(node.type);
  if (key === 'key') return Boolean(parent && 'computed' in parent.node && parent.node.computed);
  if (key === 'source' || (key === 'id' && node.type === 'StringLiteral')) return false;
  const action = node.type === 'ExpressionStatement' ? node.expression : node;
  if (isCall(action)) return !isMacro(action.callee, imports) && !isInSourceTest(action.callee);
  switch (node.type) {
    case 'TaggedTemplateExpression':
      return !isMacro(node.tag, imports);
    case 'NewExpression': {
      const base = node.arguments[1];
      return !(isNamed(node.callee, 'URL') && base && dottedName(base) === 'import.meta.url');
    }
    case 'IfStatement':
      return dottedName(node.test) !== 'import.meta.vitest';
    default:
      return true;
  }
}

/** Every part of a file that may be changed, parents before their children. */
export function runtimeCodeOf(program: Program, imports: Map<string, string>): Path[] {
  const paths: Path[] = [];
  const visit = (path: Path): boolean => {
    if (path.node.type !== 'Decorator') return isRuntimeCode(path, imports) && paths.push(path) > 0;
    // Frameworks read a decorator's arguments at build time, but not the functions among them.
    walk(path, (inner) => {
      if (!isFunction(inner.node)) return true;
      if (!namesType(inner.node)) walk(inner, visit);
      return false;
    });
    return false;
  };
  walk(rootPath(program), visit);
  return paths;
}
