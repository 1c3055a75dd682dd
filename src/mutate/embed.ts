import type * as t from '@babel/types';
import { SWITCH } from '../model/switch-name.ts';
import { dottedName, isParenthesized } from '../analysis/nodes.ts';
import { scriptNameOf } from '../analysis/parse.ts';
import { endOf, startOf, type Path } from '../analysis/path.ts';
import { operatorAfter, textOf } from '../analysis/text.ts';
import { isComponent, isSvelteFile } from '../analysis/components.ts';
import { groupedBy } from '../model/grouped-by.ts';
import { anchorOf, hasComputedName, inferredName } from './anchor.ts';
import { InfectionProbes, type Replacement } from './infection.ts';
import { onOneLine } from './one-line.ts';
import { prepend } from './probes.ts';
import type { Candidate } from './candidates.ts';
import { addShortcuts } from './shortcuts.ts';
import { Layer, type Splices } from './splices.ts';

/** Parsers recurse, so each mutated expression around another one costs them stack. */
export const MAX_NESTING = 100;
/** Copies of mutated expressions may add this many times the file's own size. */
const MAX_GROWTH = 30;
const CAUGHT = `${SWITCH}Error`;

/** A candidate with the number that turns it on. */
export type Switched = Candidate & { index: number };
type Infix = t.BinaryExpression | t.LogicalExpression;

const on = ({ index }: Switched): string => `${SWITCH}.on(${index})`;
const ofKind = (mutants: Switched[], kind: string): Switched[] =>
  mutants.filter(({ effect }) => effect.kind === kind);

/** Writes all of a file's mutants into its text, each behind its own switch. */
export class Embedder {
  /** The mutants that could not be embedded, by index, with the reason. */
  readonly rejected = new Map<number, string>();
  readonly #source: string;
  readonly #scriptName: string;
  /** Reading a plain name can subscribe to it, so a mutant that skips the read has an effect. */
  readonly #hasReactiveNames: boolean;
  readonly #splices: Splices;
  readonly #infection: InfectionProbes;
  #byAnchor = new Map<t.Node, Switched[]>();
  /** Operators whose result goes straight into the next operator of a chain. */
  readonly #links = new Set<t.Node>();
  #copyBudget: number;

  constructor(file: string, source: string, splices: Splices) {
    this.#source = source;
    this.#scriptName = scriptNameOf(file, source);
    this.#hasReactiveNames = isComponent(file) || isSvelteFile(file);
    this.#splices = splices;
    this.#infection = new InfectionProbes(splices);
    this.#copyBudget = MAX_GROWTH * source.length + 50_000;
  }

  /** `paths` has parents before their children; `wrapped` is what other probes have wrapped. */
  embed(paths: Path[], mutants: Switched[], wrapped: Set<t.Node>): void {
    this.#byAnchor = groupedBy(
      mutants,
      ({ path, effect }) => (effect.kind === 'expression' ? anchorOf(path) : path).node,
    );
    const nesting = new Map<t.Node | undefined, number>();
    for (const path of paths) {
      const here = this.#byAnchor.get(path.node) ?? [];
      const addsNesting = here.length > 0 && !this.#links.has(path.node);
      const depth = (nesting.get(path.parent?.node) ?? 0) + (addsNesting ? 1 : 0);
      nesting.set(path.node, depth);
      if (depth > MAX_NESTING) {
        this.#reject(here, `It is nested in more than ${MAX_NESTING} other mutated pieces of code`);
      } else if (here.length > 0) {
        this.#addChoices(path, ofKind(here, 'expression'));
        this.#addOperators(path.node as Infix, ofKind(here, 'operator'), wrapped);
        for (const mutant of ofKind(here, 'omission')) this.#addOmission(mutant);
        this.#addPreludes(path, ofKind(here, 'prelude'));
      }
    }
    if (this.#hasReactiveNames) return;
    addShortcuts(paths, {
      scriptName: this.#scriptName,
      source: this.#source,
      splices: this.#splices,
      mutantsAt: (node) => this.#byAnchor.get(node)?.map(({ index }) => index) ?? [],
    });
  }

  #reject(mutants: Switched[], reason: string): void {
    for (const { index } of mutants) this.rejected.set(index, reason);
  }

  #addChoices(path: Path, mutants: Switched[]): void {
    const { node } = path;
    const isAnonymous = node.type === 'ArrowFunctionExpression';
    if (isAnonymous && hasComputedName(path)) {
      return this.#reject(mutants, 'A function under a computed key would lose its name');
    }
    const name = isAnonymous ? JSON.stringify(inferredName(path)) : undefined;
    const [nameStart, nameEnd] = name ? [`({[${name}]:`, `})[${name}]`] : ['', ''];
    let arms = '';
    const replacements: Replacement[] = [];
    for (const mutant of mutants) {
      // The semicolons that keep an edit apart from its neighbours have no place in an expression.
      const edit = { ...mutant.edit, text: mutant.edit.text.replace(/^;|;$/g, '') };
      const size = endOf(node) - startOf(node) - (edit.end - edit.start) + edit.text.length;
      if (size > this.#copyBudget) {
        this.#reject([mutant], `It would grow the file to more than ${MAX_GROWTH} times its size`);
        continue;
      }
      this.#copyBudget -= size;
      const copy = onOneLine(
        this.#scriptName,
        this.#source.slice(startOf(node), edit.start) +
          edit.text +
          this.#source.slice(edit.end, endOf(node)),
      );
      if (this.#addExportChoice(path, mutant, copy)) continue;
      arms += `${on(mutant)}?(${nameStart}${copy}${nameEnd}):`;
      replacements.push({ index: mutant.index, text: copy.trim() });
      if (mutant.stryker === 'OptionalChaining')
        this.#infection.watchOptional(mutant.path, mutant.index);
    }
    if (!arms) return;
    this.#splices.wrap(node, Layer.choice, `(${arms}(${nameStart}`, `${nameEnd}))`);
    if (node.type.endsWith('Literal'))
      this.#infection.watchLiteral(path, textOf(this.#source, node), replacements);
    if (this.#hasReactiveNames) return;
    const forcing = (value: string): number | undefined =>
      replacements.findLast(({ text }) => text === value)?.index;
    this.#infection.watchCondition(path, forcing('true'), forcing('false'));
  }

  /** Node finds a CommonJS module's names by reading `module.exports = { … }` as text. */
  #addExportChoice({ parent }: Path, mutant: Switched, copy: string): boolean {
    const statement = parent?.parent?.node;
    if (statement?.type !== 'ExpressionStatement' || parent?.node.type !== 'AssignmentExpression') {
      return false;
    }
    if (parent.node.operator !== '=' || dottedName(parent.node.left) !== 'module.exports')
      return false;
    const instead = `{if(${on(mutant)})module.exports=(${copy});else `;
    this.#splices.wrap(statement, Layer.omission + 0.5, instead, '}');
    return true;
  }

  #addOperators(node: Infix, mutants: Switched[], wrapped: Set<t.Node>): void {
    if (mutants.length === 0) return;
    const swaps = mutants.map(
      ({ index, effect }) => `${index},"${'operator' in effect && effect.operator}"`,
    );
    const operators = `"${node.operator}",${swaps.join(',')}`;
    const replaceOperator = (text: string): void =>
      this.#splices.insert(operatorAfter(this.#source, node.left), text, node.operator.length);

    if (node.type === 'LogicalExpression') {
      this.#splices.wrap(node, Layer.operator, `(${SWITCH}.settles(`, '))');
      return replaceOperator(`,${operators})?${SWITCH}.take():(`);
    }
    // `a + b + c` becomes a flat sequence, not calls within calls, so any length still parses.
    const { left } = node;
    const followsLink =
      left.type === 'BinaryExpression' &&
      !isParenthesized(left) &&
      !wrapped.has(left) &&
      this.#byAnchor.get(left)?.every(({ effect }) => effect.kind === 'operator') === true;
    if (followsLink) this.#links.add(left);
    const isLink = this.#links.has(node);
    const call = isLink ? `${SWITCH}.keep(${SWITCH}.apply(` : `${SWITCH}.apply(`;
    const open = (isLink ? '' : '(') + (followsLink ? '' : call);
    this.#splices.wrap(node, Layer.operator, open, `,${operators}))`);
    replaceOperator(followsLink ? `,${call}${SWITCH}.take(),` : ',');
  }

  #addOmission(mutant: Switched): void {
    const { node } = mutant.path;
    if (node.type !== 'SwitchCase') {
      return this.#splices.wrap(node, Layer.omission, `{if(!${on(mutant)})`, '}');
    }
    const [start, end] = [
      startOf(node.consequent[0] ?? node),
      endOf(node.consequent.at(-1) ?? node),
    ];
    this.#splices.wrapRange(start, end, Layer.body, `if(!${on(mutant)}){`, '}');
  }

  #addPreludes({ node, parent }: Path, mutants: Switched[]): void {
    if (mutants.length === 0) return;
    const clause = parent?.node.type === 'CatchClause' ? parent.node : undefined;
    if (clause && !clause.param) this.#splices.insert(startOf(node), `(${CAUGHT})`);
    const caught = clause?.param?.type === 'Identifier' ? clause.param.name : CAUGHT;
    for (const mutant of mutants) {
      const code =
        'code' in mutant.effect ? mutant.effect.code.replaceAll('$error', () => caught) : '';
      prepend(this.#splices, node as t.BlockStatement, `if(${on(mutant)}){${code}}`);
    }
  }
}
