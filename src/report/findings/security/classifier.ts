// Decides whether a place in a file is security code, and on what evidence.
import type { Node, Program } from '@babel/types';
import { importsOf } from '../../../analysis/imports.ts';
import { declaredName } from '../../../mutate/surroundings.ts';
import type { Security } from '../../../model/finding.ts';
import { isCall } from '../../../analysis/nodes.ts';
import { closest, enclosingFunction, isFunction, walk, type Path } from '../../../analysis/path.ts';
import { quote } from '../quote.ts';
import { statementOf } from '../structure.ts';
import { ClueReader, STRENGTHS, type Clue } from './clues.ts';
import type { SecurityOverrides } from './overrides.ts';
import { kindOfModule, purposeOfName } from './vocabulary.ts';

/** One clue makes this many lines security code. In longer code, it counts only for its statement. */
const LINES_PER_CLUE = 30;
/** A function is a validator only if it rejects an input at least once in this many lines. */
const LINES_PER_REFUSAL = 10;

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
function relevantNames(path: Path, unit: Node | undefined): string[] {
  return namesAround(
    path,
    ({ node }) => node === unit || !isFunction(node) || lengthOf(node) <= 2 * LINES_PER_CLUE,
  );
}

const lengthOf = ({ loc }: Node): number => (loc ? loc.end.line - loc.start.line + 1 : 1);

export class SecurityClassifier {
  readonly #file: string;
  readonly #overrides: SecurityOverrides;
  readonly #reader: ClueReader;
  readonly #isAboutSecurity: boolean;
  readonly #clues = new Map<Node, { clue: Clue; statement: Node | undefined }[]>();
  readonly #purposes = new Map<string, Security | undefined>();

  constructor(file: string, program: Program, overrides: SecurityOverrides) {
    const imports = importsOf(program);
    this.#file = file;
    this.#overrides = overrides;
    this.#reader = new ClueReader(imports, overrides);
    const kinds = [purposeOfName(file), ...[...imports.values()].map(kindOfModule)];
    this.#isAboutSecurity = kinds.some(
      (kind) => kind && /^(?:auth|access|crypto|secrets)/.test(kind),
    );
  }

  classify(path: Path): Security | undefined {
    const overrides = this.#overrides;
    const names = namesAround(path);
    if (overrides.removesPath(this.#file) || names.some(overrides.removesName)) return undefined;
    const marked = names.find(overrides.addsName);
    if (marked) return { kind: 'marked', evidence: `securityNames matches ${quote(marked)}` };

    if (names.some((name) => name.endsWith('Error') && /^[A-Z]/.test(name))) return this.#byPath();
    const unit = closest(path, isUnit);
    const clue = unit && this.#bestClue(unit, path);
    const named = relevantNames(path, unit?.node)
      .map((name) => this.#purposeOf(name))
      .find(Boolean);
    if (clue && (clue.strength === 'api' || !named))
      return { kind: clue.kind, evidence: clue.evidence };
    return named ?? this.#byPath();
  }

  #byPath(): Security | undefined {
    if (!this.#overrides.addsPath(this.#file)) return undefined;
    return { kind: 'marked', evidence: 'securityPaths matches its file' };
  }

  #purposeOf(name: string): Security | undefined {
    if (!this.#purposes.has(name)) {
      const kind = purposeOfName(name);
      this.#purposes.set(name, kind && { kind, evidence: `it is part of ${quote(name)}` });
    }
    return this.#purposes.get(name);
  }

  #bestClue(unit: Path, path: Path): Clue | undefined {
    const clues = this.#cluesOf(unit);
    if (clues.length === 0) return undefined;
    // Calling a validator does not make the caller one.
    const general = clues.filter(({ clue }) => !['call', 'refusal'].includes(clue.strength));
    if (general.length * LINES_PER_CLUE >= lengthOf(unit.node)) return general[0]!.clue;
    const refusals = clues.filter(({ clue }) => clue.strength === 'refusal');
    if (refusals.length > 1 && refusals.length * LINES_PER_REFUSAL >= lengthOf(unit.node))
      return refusals[0]!.clue;
    const own = statementOf(path)?.node;
    return clues.find(({ clue, statement }) => statement === own && clue.strength !== 'refusal')
      ?.clue;
  }

  #cluesOf(unit: Path): { clue: Clue; statement: Node | undefined }[] {
    let found = this.#clues.get(unit.node);
    if (found) return found;
    found = [];
    walk(unit, (path) => {
      if ((path.node !== unit.node && isUnit(path)) || path.key.startsWith('type')) return false;
      const clue = this.#reader.read(path);
      if (clue && (clue.strength !== 'ambiguous' || this.#isAboutSecurity))
        found.push({ clue, statement: statementOf(path)?.node });
      return true;
    });
    found.sort((a, b) => STRENGTHS.indexOf(a.clue.strength) - STRENGTHS.indexOf(b.clue.strength));
    this.#clues.set(unit.node, found);
    return found;
  }
}
