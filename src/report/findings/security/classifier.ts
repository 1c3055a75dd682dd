// Decides whether a place in a file is security code, and on what evidence.
import type { Node, Program } from '@babel/types';
import { importsOf } from '../../../analysis/imports.ts';
import { declaredName } from '../../../mutate/surroundings.ts';
import type { Security, SecurityKind } from '../../../model/finding.ts';
import { boundNames, calleeName, isCall } from '../../../analysis/nodes.ts';
import {
  closest,
  enclosingFunction,
  isFunction,
  nodesIn,
  ownNodesIn,
  rootPath,
  walk,
  type Path,
} from '../../../analysis/path.ts';
import { textOf } from '../../../analysis/text.ts';
import { alwaysLeaves } from '../../../analysis/guards.ts';
import { quote } from '../quote.ts';
import { statementOf } from '../structure.ts';
import { ClueReader, STRENGTHS, type Clue } from './clues.ts';
import { Flow } from './flow.ts';
import { isErrorClass, isHarmless, onlyChecksLength } from './harmless.ts';
import type { SecurityOverrides } from './overrides.ts';
import { kindOfData, kindOfModule, purposeOfName, purposeOfPath } from './vocabulary.ts';

/** One clue makes this many lines security code. In longer code, it counts only for its statement. */
const LINES_PER_CLUE = 30;
/** A function is a validator only if it rejects an input at least once in this many lines. */
const LINES_PER_REFUSAL = 10;
/** A file is about security if one in so many of its names is sensitive. */
const NAMES_PER_SENSITIVE = 30;

/** `/login` for the handler in `app.post('/login', handler)`. */
function routeOf({ node, key, parent }: Path): string | undefined {
  if (key !== 'arguments' || !isFunction(node) || !isCall(parent?.node)) return undefined;
  const [first] = parent.node.arguments;
  return first?.type === 'StringLiteral' && first.value.startsWith('/') ? first.value : undefined;
}

/** Code that is classified as a whole: a function with its callbacks, or a top-level statement. */
function isUnit(path: Path): boolean {
  const { node, parent } = path;
  if (!isFunction(node))
    return parent?.node.type === 'Program' || parent?.node.type === 'ClassBody';
  // A factory and the middleware that it returns are one.
  if (parent?.node.type === 'ReturnStatement') return false;
  return Boolean(declaredName(path) ?? routeOf(path)) || !enclosingFunction(path);
}

/** The names of the functions, classes and top-level constants around a path, innermost first. */
function namesAround(start: Path, counts: (path: Path) => boolean = () => true): string[] {
  const names: string[] = [];
  for (let path: Path | undefined = start; path; path = path.parent) {
    const { node } = path;
    const isNamed =
      isFunction(node) ||
      /^Class(?:Declaration|Expression|Property)$/.test(node.type) ||
      (node.type === 'VariableDeclarator' && !enclosingFunction(path));
    const name = isNamed && counts(path) && (declaredName(path) ?? routeOf(path));
    if (name) names.push(name);
  }
  return names;
}

/** Leaves out long outer functions: they hold helpers of every kind, which their names do not describe. */
function relevantNames(unit: Path): string[] {
  // The name of a top-level constant lies inside its statement.
  const declared = nodesIn(unit.node).find(({ type }) => type === 'VariableDeclarator');
  const own =
    !isFunction(unit.node) && declared?.type === 'VariableDeclarator'
      ? boundNames(declared.id)
      : [];
  return [
    ...own,
    ...namesAround(
      unit,
      ({ node }) => node === unit.node || !isFunction(node) || lengthOf(node) <= 2 * LINES_PER_CLUE,
    ),
  ];
}

const lengthOf = ({ loc }: Node): number => (loc ? loc.end.line - loc.start.line + 1 : 1);

interface PlacedClue extends Clue {
  /** The code that it speaks for, where it does not speak for the whole function. */
  statements: (Node | undefined)[];
}

/** A clue's own statement; and with a guard, its condition and what it does go together. */
function statementsAround(path: Path): (Node | undefined)[] {
  const own = statementOf(path)!;
  const outer = statementOf(own?.parent)?.node;
  const guard = [own?.node, outer].find(
    (node) =>
      node?.type === 'IfStatement' &&
      alwaysLeaves(node.consequent) &&
      lengthOf(node) <= LINES_PER_REFUSAL,
  );
  return guard?.type === 'IfStatement'
    ? [own.node, guard, ...nodesIn(guard.consequent)]
    : [own?.node];
}

/** Two paths to one node share a result. */
function byNode<Value>(compute: (path: Path) => Value): (path: Path) => Value {
  const values = new Map<Node, Value>();
  return (path) =>
    (values.has(path.node) ? values : values.set(path.node, compute(path))).get(path.node)!;
}

function isAboutSecurity(file: string, program: Program, modules: string[]): boolean {
  const names = new Set(
    nodesIn(program).flatMap((it) => (it.type === 'Identifier' ? it.name : [])),
  );
  const isCentral = (kind: SecurityKind | undefined): boolean =>
    /^(?:auth|access|crypto|secrets)/.test(kind ?? '');
  const sensitive = [...names].map(kindOfData).filter(isCentral).length;
  return (
    isCentral(purposeOfPath(file)) ||
    // Checksums and cache keys come from `crypto` too.
    modules.some((name) => !/^(?:node:)?crypto$/.test(name) && isCentral(kindOfModule(name))) ||
    sensitive >= Math.max(3, names.size / NAMES_PER_SENSITIVE)
  );
}

export class SecurityClassifier {
  readonly #file: string;
  readonly #source: string;
  readonly #overrides: SecurityOverrides;
  readonly #reader: ClueReader;
  readonly #isAboutSecurity: boolean;
  readonly #functions = new Map<string, Path>();
  readonly #ofWhole = byNode((unit) => this.#judge(unit));
  readonly #cluesOf = byNode((unit) => this.#read(unit));
  readonly #isHarmless = byNode(isHarmless);

  constructor(file: string, source: string, program: Program, overrides: SecurityOverrides) {
    const imports = importsOf(program);
    this.#file = file;
    this.#source = source;
    this.#overrides = overrides;
    this.#reader = new ClueReader(imports, overrides);
    this.#isAboutSecurity = isAboutSecurity(file, program, [...imports.values()]);
    walk(rootPath(program), (path) => {
      const name = isFunction(path.node) && declaredName(path);
      if (name) this.#functions.set(name, path);
      return !name;
    });
  }

  classify(path: Path): Security | undefined {
    const overrides = this.#overrides;
    const names = namesAround(path);
    if (overrides.removesPath(this.#file) || names.some(overrides.removesName)) return undefined;
    const marked = names.find(overrides.addsName);
    if (marked) return { kind: 'marked', evidence: `securityNames matches ${quote(marked)}` };

    const unit = names.some(isErrorClass) ? undefined : closest(path, isUnit);
    const found = unit && (this.#ofWhole(unit) ?? this.#ofStatement(unit, path));
    if (found) return { kind: found.kind, evidence: found.evidence };
    if (!overrides.addsPath(this.#file)) return undefined;
    return { kind: 'marked', evidence: 'securityPaths matches its file' };
  }

  #judge(unit: Path): Security | undefined {
    const clues = this.#cluesOf(unit);
    const length = lengthOf(unit.node);
    const ofStrength = (...strengths: Clue['strength'][]): Clue[] =>
      clues.filter(({ strength }) => strengths.includes(strength));
    // Calling a validator does not make the caller one.
    const general = ofStrength('act', 'data', 'hint');
    const [best] = general.length * LINES_PER_CLUE >= length ? general : [];
    if (best?.strength === 'act') return best;
    if (this.#isHarmless(unit)) return undefined;
    const isTrivial = onlyChecksLength(unit);
    for (const name of relevantNames(unit)) {
      const kind = purposeOfName(name);
      if (kind && !(isTrivial && kind === 'input validation'))
        return { kind, evidence: `it is part of ${quote(name)}` };
    }
    const refusals = isTrivial ? [] : ofStrength('guard', 'refusal');
    return (
      best ??
      (refusals.length > 1 && refusals.length * LINES_PER_REFUSAL >= length
        ? refusals[0]
        : undefined)
    );
  }

  #ofStatement(unit: Path, path: Path): Security | undefined {
    const own = statementOf(path);
    const needsAct = this.#isHarmless(unit);
    const clue = this.#cluesOf(unit).find(
      ({ strength, statements }) =>
        (needsAct ? strength === 'act' : strength !== 'refusal') && statements.includes(own?.node),
    );
    return clue ?? (own && this.#ofCallIn(own));
  }

  /** A call of one of the file's own guards, whatever its name. */
  #ofCallIn(statement: Path): Security | undefined {
    const { node } = statement;
    const part =
      node.type === 'IfStatement'
        ? node.test
        : node.type === 'ExpressionStatement'
          ? node.expression
          : undefined;
    for (const call of part ? ownNodesIn(part) : []) {
      const name = calleeName(call).replace(/^this\./, '');
      const callee = this.#functions.get(name);
      if (!callee || lengthOf(callee.node) > LINES_PER_REFUSAL || this.#overrides.removesName(name))
        continue;
      const [clue] = this.#cluesOf(callee);
      if (clue?.strength === 'act' && /^(?:auth|access|input)/.test(clue.kind))
        return { kind: clue.kind, evidence: `it calls ${quote(name)}, where ${clue.evidence}` };
    }
    return undefined;
  }

  #read(unit: Path): PlacedClue[] {
    const all: PlacedClue[] = [];
    const code = (node: Node): string => quote(textOf(this.#source, node));
    const context = { flow: new Flow(unit), unit: unit.node, code };
    walk(unit, (path) => {
      if ((path.node !== unit.node && isUnit(path)) || /^(?:type|returnType)/.test(path.key))
        return false;
      const clue = this.#reader.read(path, context);
      if (clue) all.push({ ...clue, statements: statementsAround(path) });
      return true;
    });
    return all
      .filter(({ strength }) => strength !== 'hint' || this.#isAboutSecurity)
      .toSorted((a, b) => STRENGTHS.indexOf(a.strength) - STRENGTHS.indexOf(b.strength));
  }
}
