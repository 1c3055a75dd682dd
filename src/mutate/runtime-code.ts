import type { Node, Program } from '@babel/types';
import { dottedName, isCall, isNamed, isTypeWrapper, rootName } from '../analysis/nodes.ts';
import { rootPath, walk, type Path } from '../analysis/path.ts';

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
  /^(?:Import(?:Declaration|Attribute)|Export(?:All|(?:Default|Namespace)?Specifier)|Directive|Decorator|Declare|Interface|TypeAlias|OpaqueType|Enum)/;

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

function isRuntimeCode({ node, parent, key }: Path, imports: Map<string, string>): boolean {
  if (TYPE_KEYS.has(key) || NEVER_CODE.test(node.type)) return false;
  if ('declare' in node && node.declare) return false;
  if (node.type.startsWith('TS'))
    return isTypeWrapper(node) || TYPESCRIPT_WITH_CODE.test(node.type);
  if (key === 'key') return (parent!.node as { computed?: boolean }).computed === true;
  if (key === 'source' || (key === 'id' && node.type === 'StringLiteral')) return false;
  const action = node.type === 'ExpressionStatement' ? node.expression : node;
  if (isCall(action)) return !isMacro(action.callee, imports);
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
  walk(rootPath(program), (path) => isRuntimeCode(path, imports) && paths.push(path) > 0);
  return paths;
}
