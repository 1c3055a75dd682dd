// What the project's modules export, and what their functions take.
import path from 'node:path';
import type * as t from '@babel/types';
import { declaredName } from '../../../mutate/surroundings.ts';
import { boundNames, dottedName, propertyName } from '../../../analysis/nodes.ts';
import { isSourceFile, parse } from '../../../analysis/parse.ts';
import { isFunction, rootPath, startOf, walk, type Path } from '../../../analysis/path.ts';
import { readText } from '../../../analysis/files.ts';
import { createResolver } from '../../../analysis/resolve.ts';
import { importsOfFile } from '../../../analysis/imports.ts';
import { memoized } from '../../../model/memoized.ts';
import { DeclaredTypes } from './declared-types.ts';
import { guessShape } from './guessed-types.ts';
import { parseSnippet } from './program.ts';
import { fieldNameOf, OPEN, type Parameter, type Shape } from './shape.ts';

const MAX_IMPORTED_FILES = 200;

export interface Export {
  /** Absolute. */
  file: string;
  /** Its exported name, `default`, or `*` for the whole module. */
  imported: string;
  /** What a test would call it. */
  name: string;
}

type Callable = t.Function | t.TSDeclareFunction | t.TSDeclareMethod;

function nameFromFile(file: string): string {
  const stem = path.basename(file).split('.')[0]!;
  const words = stem === 'index' ? path.basename(path.dirname(file)) : stem;
  const name = words.replace(/[^\w$]+(.?)/g, (_, next: string) => next.toUpperCase());
  return /^[A-Za-z_$]/.test(name) && name !== 'src' ? name : 'main';
}

const ownNameOf = (node: t.Node): string | undefined =>
  node.type === 'Identifier' ? node.name : (node as { id?: t.Identifier | null }).id?.name;

function exportsIn(statement: t.Node, file: string): Export[] {
  const named = (name: string | undefined): Export[] =>
    name && !name.startsWith('_') ? [{ file, imported: name, name }] : [];
  if (statement.type === 'ExportDefaultDeclaration') {
    const name = ownNameOf(statement.declaration) ?? nameFromFile(file);
    return [{ file, imported: 'default', name }];
  }
  if (statement.type === 'ExportNamedDeclaration' && statement.exportKind !== 'type') {
    const { declaration, specifiers } = statement;
    if (declaration?.type === 'TSEnumDeclaration') return named(declaration.id.name);
    if (declaration) return boundNames(declaration).flatMap(named);
    return specifiers.flatMap(({ exported }) => named(ownNameOf(exported)));
  }
  const assignment = statement.type === 'ExpressionStatement' && statement.expression;
  if (!assignment || assignment.type !== 'AssignmentExpression') return [];
  const { left, right } = assignment;
  const target = dottedName(left) ?? '';
  if (/^(?:module\.)?exports\.[\w$]+$/.test(target)) return named(propertyName(left));
  if (target !== 'module.exports') return [];
  if (right.type === 'ObjectExpression')
    return right.properties.flatMap((it) => named(fieldNameOf(it)));
  return [{ file, imported: '*', name: ownNameOf(right) ?? nameFromFile(file) }];
}

/** The type in a parameter's `@param {type} name`, and whether brackets make it optional. */
function documentedType(comment: string, name: string): [t.Node, boolean] | undefined {
  const [, type, bracket] =
    [...comment.matchAll(/@param\s+\{(.+)\}\s+(\[?)([\w$]+)(?![\w$.])/g)].find(
      (match) => match[3] === name,
    ) ?? [];
  try {
    const [alias] = parseSnippet(`type T = ${type?.replace(/^\*$/, 'any')}`).body;
    return type && alias ? [alias, bracket === '['] : undefined;
  } catch {
    return undefined;
  }
}

export class Catalog {
  /** The names of members that are declared private or protected. */
  readonly hidden = new Set<string>();
  readonly types = new DeclaredTypes();
  readonly #exports: Export[] = [];
  /** By `name` for functions and classes, and `.name` for members. */
  readonly #callables = new Map<string, (() => Parameter[])[]>();
  readonly #classes = new Set<string>();
  readonly #awaited = new Set<string>();

  /** Reads these files and, up to a limit, what they import. */
  constructor(files: string[]) {
    const resolve = createResolver();
    const queue = new Set(files);
    const limit = queue.size + MAX_IMPORTED_FILES;
    for (const file of queue) {
      let source: string;
      let program: t.Program;
      try {
        source = readText(file);
        ({ program } = parse(file, source, { errorRecovery: true }));
      } catch {
        continue; // Its types stay unknown.
      }
      this.#read(file, source, program);
      for (const { specifier } of importsOfFile(program)) {
        const imported = resolve(path.dirname(file), specifier);
        if (imported && isSourceFile(imported) && queue.size < limit) queue.add(imported);
      }
    }
  }

  exportsOf(file: string): Export[] {
    return this.#exports.filter((item) => item.file === file);
  }

  exportNamed(name: string): Export | undefined {
    return this.#exports.find((item) => item.name === name && !item.file.includes('.d.'));
  }

  /** Whether the code awaits a call of a function of this name. */
  isAwaited(name: string): boolean {
    return this.#awaited.has(name);
  }

  isClass(name: string): boolean {
    return this.#classes.has(name);
  }

  /** The signatures of every function of this name. Declared ones hide the guessed ones. */
  readonly signaturesOf = memoized((key): Parameter[][] => {
    const all = (this.#callables.get(key) ?? []).map((describe) => describe());
    const isDeclared = (signature: Parameter[]): boolean => signature.some((it) => it.isDeclared);
    return all.some(isDeclared) ? all.filter((it) => !it[0] || isDeclared(it)) : all;
  });

  signaturesAt({ callee }: { callee: t.Node }): Parameter[][] {
    const member = propertyName(callee);
    return this.signaturesOf(member ? `.${member}` : (ownNameOf(callee) ?? ''));
  }

  #read(file: string, source: string, program: t.Program): void {
    const exports = program.body.flatMap((statement) => exportsIn(statement, file));
    this.#exports.push(...exports);
    for (const [, name] of source.matchAll(/\bawait [\w$.#?]*?([\w$]+)\(/g))
      this.#awaited.add(name!);
    const whole = exports.find(({ imported }) => imported === 'default' || imported === '*');
    walk(rootPath(program), (here) => {
      const { node, parent } = here;
      if (
        /^(?:TS(?:TypeAlias|Interface|Enum)|Class)Declaration$/.test(node.type) &&
        ownNameOf(node)
      )
        this.types.declare(ownNameOf(node)!, node);
      if (/^(?:private|protected)$/.test((node as t.ClassMethod).accessibility ?? '')) {
        const parameter = node.type === 'TSParameterProperty' ? node.parameter : null;
        for (const name of [fieldNameOf(node) ?? [], boundNames(parameter)].flat())
          this.hidden.add(name);
      }
      if (node.type === 'ClassDeclaration') this.#classes.add(ownNameOf(node) ?? whole?.name ?? '');
      if (!isFunction(node) && !/^TSDeclare(?:Function|Method)$/.test(node.type)) return true;
      const isConstructor = (node as t.ClassMethod).kind === 'constructor';
      const owner = isConstructor ? parent!.parent! : here;
      const isMember =
        !isConstructor && fieldNameOf(fieldNameOf(node) ? node : parent!.node) !== undefined;
      const name = fieldNameOf(owner.node) ?? ownNameOf(owner.node) ?? declaredName(owner);
      const isWhole =
        owner.parent?.node.type === 'ExportDefaultDeclaration' ||
        dottedName((owner.parent?.node as t.AssignmentExpression | undefined)?.left ?? node) ===
          'module.exports';
      const shortName = (isWhole ? whole?.name : name)?.split('.').at(-1);
      // An exported function may also be called as a member of its module.
      const isExported = exports.some((item) => item.name === shortName);
      const keys = [
        ...(isMember || isExported ? ['.'] : []),
        ...(!isMember || isExported ? [''] : []),
      ];
      for (const key of shortName ? keys.map((prefix) => prefix + shortName) : []) {
        const describe = (): Parameter[] => this.#parametersOf(here, owner.node, source);
        this.#callables.set(key, [...(this.#callables.get(key) ?? []), describe]);
      }
      return false;
    });
  }

  #parametersOf(callable: Path, scope: t.Node, source: string): Parameter[] {
    const { params, typeParameters } = callable.node as Callable;
    const before = source.slice(Math.max(0, startOf(callable.node) - 2000), startOf(callable.node));
    const comment = /\/\*\*((?:(?!\*\/)[^])*)\*\/\s*[^\n;{}]*$/.exec(before)?.[1] ?? '';
    const generics = (typeParameters as t.TSTypeParameterDeclaration | undefined)?.params ?? [];
    return (params as t.Node[]).flatMap((given): Parameter[] => {
      const node = given.type === 'TSParameterProperty' ? given.parameter : given;
      const pattern = (node.type === 'AssignmentPattern' ? node.left : node) as t.Identifier;
      if (pattern.name === 'this') return [];
      const isRest = node.type === 'RestElement';
      const [name = 'options'] = pattern.name || isRest ? boundNames(pattern) : [];
      const [documented, isBracketed] = documentedType(comment, name) ?? [];
      const annotation = (pattern.typeAnnotation as t.TSTypeAnnotation | undefined)?.typeAnnotation;
      const generic = generics.find(
        (it) =>
          annotation?.type === 'TSTypeReference' && ownNameOf(annotation.typeName) === it.name,
      );
      const type = generic ? generic.constraint : (annotation ?? documented);
      const whole = type ? this.types.shapeOf(type) : guessShape(node, scope);
      const shape: Shape = !isRest ? whole : whole.kind === 'array' ? whole.of : OPEN;
      const isOptional = isRest || node !== pattern || pattern.optional === true || !!isBracketed;
      return [{ name, shape, isOptional, isRest, isDeclared: Boolean(type) }];
    });
  }
}
