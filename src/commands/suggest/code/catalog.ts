// What the project's modules export, what their functions take, and the names that they use.
import path from 'node:path';
import type * as t from '@babel/types';
import { isFile, readText } from '../../../analysis/files.ts';
import { specifiersIn } from '../../../analysis/imports.ts';
import { calledName, definitionOf } from '../../../analysis/modules/definitions.ts';
import { exportsOf } from '../../../analysis/modules/exports.ts';
import {
  ancestorsOf,
  functionAround,
  moduleOf,
  parentOf,
  pathOf,
  sourceOf,
  type Module,
} from '../../../analysis/modules/module.ts';
import {
  boundNames,
  dottedName,
  isCall,
  isNamed,
  propertyName,
  writtenName,
} from '../../../analysis/nodes.ts';
import { isSourceFile } from '../../../analysis/parse.ts';
import { isFunction, startOf } from '../../../analysis/path.ts';
import { createResolver } from '../../../analysis/resolve.ts';
import { DeclaredTypes } from '../../../analysis/types/declared-types.ts';
import { guessShape } from '../../../analysis/types/guessed-types.ts';
import { fieldNameOf, OPEN, type Parameter } from '../../../analysis/types/shape.ts';
import { memoized } from '../../../model/memoized.ts';
import { declaredName } from '../../../mutate/surroundings.ts';
import { moduleOrNone, type CallOrNew } from '../scenario/syntax.ts';

const MAX_IMPORTED_FILES = 200;

export interface ProjectExport {
  /** Absolute. */
  file: string;
  /** The exported name, `default`, or `*` for the whole module. */
  imported: string;
  /** What a test would call it. */
  name: string;
  /** Where the exported value is defined, as far as its file shows. */
  definition: t.Node;
}

type Callable = t.Function | t.TSDeclareFunction | t.TSDeclareMethod;

const isCallable = (node: t.Node): node is Callable =>
  isFunction(node) || node.type === 'TSDeclareFunction' || node.type === 'TSDeclareMethod';

const ownNameOf = (node: t.Node): string | undefined =>
  dottedName('id' in node && node.id ? node.id : node)?.replace(/.*\./, '');

function nameFromFile(file: string): string {
  const [stem = ''] = path.basename(file).split('.');
  const words = stem === 'index' ? path.basename(path.dirname(file)) : stem;
  const name = words.replace(/[^\w$]+(.?)/g, (_, next: string) => next.toUpperCase());
  return /^[A-Za-z_$]/.test(name) && name !== 'src' ? name : 'main';
}

function publicExportsOf(module: Module): ProjectExport[] {
  const { file } = module;
  const exports = exportsOf(module).flatMap(({ name, node, from }) => {
    if (name !== '*' || node.type !== 'ObjectExpression') return from ? [] : { name, node };
    return node.properties.map((it) => ({
      name: writtenName(it) ?? '_',
      node: it.type === 'ObjectProperty' ? it.value : it,
    }));
  });
  return exports.flatMap(({ name: imported, node }) => {
    const isWhole = imported === '*' || imported === 'default';
    const name = isWhole ? (ownNameOf(node) ?? nameFromFile(file)) : imported;
    return name.startsWith('_') ? [] : { file, imported, name, definition: definitionOf(node) };
  });
}

/** The type in a parameter's `@param {type} name`, and whether brackets make it optional. */
function documentedType(callable: t.Node, name: string): [t.Node | undefined, boolean] {
  const { source, comments } = moduleOf(callable);
  const comment = comments.findLast(({ end = 0 }) => end <= startOf(callable));
  const isAbove = comment && /^\s*[^\n;{}]*$/.test(source.slice(comment.end, startOf(callable)));
  const tags = isAbove ? [...comment.value.matchAll(/@param\s+\{(.+)\}\s+(\[?)([\w$.]+)/g)] : [];
  const [, type, bracket] = tags.find((tag) => tag[3] === name) ?? [];
  const alias = type && moduleOrNone('type.ts', `type T = ${type === '*' ? 'any' : type}`);
  return [alias ? alias.program.body[0] : undefined, bracket === '['];
}

export class Catalog {
  readonly types = new DeclaredTypes();
  readonly exports: ProjectExport[] = [];
  readonly classes = new Set<string>();
  /** The properties that the code defines or reads, and does not keep private. */
  readonly properties = new Set<string>();
  /** The code's strings and the pieces of its templates, in lower case. */
  readonly strings = new Set<string>();
  /** The words of those strings. */
  readonly words: Set<string>;
  /** The names of the functions whose calls the code awaits. */
  readonly awaited = new Set<string>();
  /** By `name` for functions and classes, and `.name` for members. */
  readonly #callables = new Map<string, Callable[]>();
  readonly #hidden = new Set<string>();

  /** Reads these files and, up to a limit, what they import. The types of the rest stay unknown. */
  constructor(files: string[]) {
    const resolve = createResolver();
    const queue = new Set(files);
    const limit = queue.size + MAX_IMPORTED_FILES;
    for (const file of queue) {
      const module = isFile(file) && moduleOrNone(file, readText(file));
      if (!module) continue;
      const exports = publicExportsOf(module);
      this.exports.push(...exports);
      for (const node of module.nodes) this.#read(node, exports);
      for (const specifier of specifiersIn(module.source)) {
        const imported = resolve(path.dirname(file), specifier);
        if (imported && isSourceFile(imported) && queue.size < limit) queue.add(imported);
      }
    }
    for (const name of this.#hidden) this.properties.delete(name);
    this.words = new Set([...this.strings].flatMap((it) => it.split(' ')));
  }

  exportNamed(name: string): ProjectExport | undefined {
    return this.exports.find((item) => item.name === name && !item.file.includes('.d.'));
  }

  /** The signatures of every function of this name. Declared ones hide the guessed ones. */
  readonly signaturesOf = memoized((key): Parameter[][] => {
    const all = (this.#callables.get(key) ?? []).map((it) => this.#parametersOf(it));
    const isDeclared = (signature: Parameter[]): boolean => signature.some((it) => it.isDeclared);
    return all.some(isDeclared) ? all.filter((it) => !it[0] || isDeclared(it)) : all;
  });

  signaturesAt({ callee }: CallOrNew): Parameter[][] {
    const member = propertyName(callee);
    return this.signaturesOf(member ? `.${member}` : (dottedName(callee) ?? ''));
  }

  #read(node: t.Node, exports: ProjectExport[]): void {
    const name = ownNameOf(node);
    const isMaker =
      node.type.startsWith('Class') || (isFunction(node) && /^[A-Z]/.test(name ?? ''));
    if (name && isMaker) this.classes.add(name);
    if (name) this.types.declare(name, node);
    if (node.type === 'StringLiteral') this.strings.add(node.value.toLowerCase());
    if (node.type === 'TemplateElement') this.strings.add(node.value.raw.toLowerCase());
    if (node.type === 'AwaitExpression' && isCall(node.argument))
      this.awaited.add(calledName(node.argument.callee) ?? '');
    const [property = propertyName(node) ?? fieldNameOf(node)] =
      node.type === 'TSParameterProperty' ? boundNames(node.parameter) : [];
    const isPrivate = 'accessibility' in node && (node.accessibility ?? 'public') !== 'public';
    if (property && /^[a-z]/i.test(property))
      (isPrivate ? this.#hidden : this.properties).add(property);
    if (!isCallable(node)) return;
    for (const key of keysOf(node, exports))
      this.#callables.set(key, [...(this.#callables.get(key) ?? []), node]);
  }

  #parametersOf(callable: Callable): Parameter[] {
    const { params, typeParameters } = callable;
    const generics =
      typeParameters?.type === 'TSTypeParameterDeclaration' ? typeParameters.params : [];
    return params.flatMap((given): Parameter[] => {
      const node = given.type === 'TSParameterProperty' ? given.parameter : given;
      const pattern = node.type === 'AssignmentPattern' ? node.left : node;
      if (isNamed(pattern, 'this')) return [];
      const isRest = node.type === 'RestElement';
      const [name = 'options'] = pattern.type === 'Identifier' || isRest ? boundNames(pattern) : [];
      const [documented, isBracketed] = documentedType(callable, name);
      const annotation = 'typeAnnotation' in pattern ? pattern.typeAnnotation : undefined;
      const generic = annotation && generics.find((it) => sourceOf(annotation) === `: ${it.name}`);
      const type = generic ? generic.constraint : (annotation ?? documented);
      const whole = type ? this.types.shapeOf(type) : guessShape(node, ownerOf(callable));
      const shape = !isRest ? whole : whole.kind === 'array' ? whole.of : OPEN;
      const isMarked = isBracketed || ('optional' in pattern && pattern.optional === true);
      const isOptional = isRest || isMarked || node !== pattern;
      return [{ name, shape, isOptional, isRest, isDeclared: Boolean(type) }];
    });
  }
}

/** A constructor's class, or else the function itself. */
const ownerOf = (callable: Callable): t.Node =>
  ('kind' in callable && callable.kind === 'constructor' && ancestorsOf(callable)[1]) || callable;

/** An exported function may also be called as a member of its module. */
function keysOf(callable: Callable, exports: ProjectExport[]): string[] {
  const owner = ownerOf(callable);
  const exported = exports.find(({ definition }) => definition === owner)?.name;
  const name = exported ?? declaredName(pathOf(owner))?.split('.').at(-1);
  if (exports.some((it) => it.name === name)) return [`${name}`, `.${name}`];
  const isMethod = [owner, parentOf(owner)].some((it) => it && fieldNameOf(it) !== undefined);
  return !name || (!isMethod && functionAround(owner)) ? [] : [isMethod ? `.${name}` : name];
}
