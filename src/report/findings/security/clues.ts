// A clue is one syntax node that suggests security code, such as a call of `bcrypt.compare`.
import type { Node } from '@babel/types';
import type { Security, SecurityKind } from '../../../model/finding.ts';
import {
  calleeName,
  calleeOf,
  dottedName,
  isCall,
  isMember,
  isTypeWrapper,
  isWritten,
  propertyName,
  rootName,
} from '../../../analysis/nodes.ts';
import { contains, nodesIn, type Path } from '../../../analysis/path.ts';
import { quote } from '../quote.ts';
import { statementOf } from '../structure.ts';
import type { Context } from './acts/act.ts';
import { ACTS } from './acts/index.ts';
import { isGivenOut } from './acts/denial.ts';
import { textIn, wordsIn, type Flow } from './flow.ts';
import { isErrorClass } from './harmless.ts';
import type { SecurityOverrides } from './overrides.ts';
import {
  ambiguousKindOf,
  isAboutBadInput,
  isSanitizer,
  kindOfData,
  kindOfModule,
  kindOfText,
  purposeOfName,
} from './vocabulary.ts';
import { wordsOf } from './words.ts';

/**
 * The kinds of clue, strongest first: what the code does, the sensitive data that it names, a call
 * of security code that can stop it, any other such call, a word with everyday meanings too, and an input that it refuses.
 */
export const STRENGTHS = ['act', 'data', 'guard', 'call', 'hint', 'refusal'] as const;

export interface Clue extends Security {
  strength: (typeof STRENGTHS)[number];
}

const MAX_TEXT_LENGTH = 400;
const GLOBAL_APIS: [SecurityKind, RegExp][] = [
  ['shell command', /^(?:spawn|exec(?:File)?)Sync$|^execFile$/],
  ['cryptography', /(?:^|\.)(?:subtle\.\w+|getRandomValues)$/],
  ['SQL', /(?:^|\.)(?:sql|\$(?:query|execute)Raw(?:Unsafe)?|(?:where|orderBy|having|join)Raw)$/],
  ['input validation', /\.safeParse(?:Async)?$/],
];

const clue = (
  strength: Clue['strength'],
  kind: SecurityKind | undefined,
  evidence: () => string,
): Clue | undefined => kind && { strength, kind, evidence: evidence() };

/** Prose in an error message may well mention SQL or a header. */
function isMessage(path: Path): boolean {
  let { parent } = path;
  while (parent?.node.type === 'BinaryExpression') parent = parent.parent;
  const callee = parent && calleeOf(parent.node);
  return /Error$|^console\./.test((callee && dottedName(callee)) ?? '');
}

/** What a guard throws or answers, if that blames the input. */
function complaintIn(path: Path): Node | undefined {
  const { node } = path;
  if (node.type === 'NumericLiteral')
    return (node.value === 400 || node.value === 422) && isGivenOut(path)
      ? path.parent!.node
      : undefined;
  if (node.type !== 'ThrowStatement') return undefined;
  const texts = nodesIn(node).map((it) => wordsOf(textIn(it)?.slice(0, MAX_TEXT_LENGTH) ?? ''));
  return isAboutBadInput([wordsIn(node), ...texts].join(' ')) ? node.argument : undefined;
}

/** The whole of `a.b.c()` for any name in it. */
function valueAt(path: Path): Path {
  const { key, parent } = path;
  const isPart =
    parent && (isMember(parent.node) || isTypeWrapper(parent.node) || key === 'callee');
  return isPart ? valueAt(parent) : path;
}

/**
 * Nearly all code on a server hands an `auth` or some `permissions` on. It is security code where
 * it decides by them, changes them or works with them.
 */
function isActedOn(path: Path, { kind, strength }: Clue, flow: Flow): boolean {
  if (strength === 'data' && (kind === 'secrets' || kind === 'SQL')) return true;
  if (/^(?:id|key|params)$/.test(path.key)) return false;
  const value = valueAt(path);
  const owner = value.parent!.node;
  if (
    (isMember(value.node) && isWritten(value)) ||
    (isCall(value.node) && owner.type !== 'IfStatement' && owner.type !== 'ConditionalExpression')
  )
    return true;
  if (owner.type === 'BinaryExpression' || owner.type === 'TemplateLiteral')
    return flow.outcomeOf(value) !== 'branches';
  if (value.key === 'arguments') return kind !== 'access control' && !isMember(value.node);
  return (
    /^(?:refuses|returns|filters)$/.test(flow.outcomeOf(value) ?? '') ||
    (owner.type === 'IfStatement' && Boolean(owner.alternate))
  );
}

/** `if (isValidDelay(ms))` chooses a way, where a validator's caller would refuse or report. */
function onlyAsks(path: Path): boolean {
  const statement = statementOf(path)?.node;
  return (
    statement?.type === 'IfStatement' &&
    !contains(
      statement,
      (it) =>
        it.type === 'ThrowStatement' ||
        (it.type === 'ReturnStatement' && Boolean(it.argument)) ||
        /push|reject/.test(calleeName(it)),
    )
  );
}

/** A project's own wrapper of `spawn` or `exec`, told by the command line that it is given. */
function startsProgram(call: Node, name: string): boolean {
  if (!isCall(call)) return false;
  const [first] = call.arguments;
  if (
    first?.type === 'ArrayExpression' &&
    first.elements.some((it) => /^--?[a-z]/.test(textIn(it ?? undefined) ?? ''))
  )
    return !name.includes('.') && /^[a-z]/.test(textIn(first.elements[0] ?? undefined) ?? '');
  if (!/^(?:spawn|exec)(?:Async|Command)?$/.test(name)) return false;
  return call.arguments.some((it) => it.type === 'ArrayExpression' || textIn(it)?.includes(' '));
}

export class ClueReader {
  readonly #imports: Map<string, string>;
  readonly #overrides: SecurityOverrides;
  readonly #byName = new Map<string, Clue | undefined>();

  constructor(imports: Map<string, string>, overrides: SecurityOverrides) {
    this.#imports = imports;
    this.#overrides = overrides;
  }

  read(path: Path, context: Context): Clue | undefined {
    for (const act of ACTS) {
      const security = act(path, context);
      if (security) return { ...security, strength: 'act' };
    }
    const { node } = path;
    if (node.type === 'Identifier') {
      if (!this.#byName.has(node.name)) this.#byName.set(node.name, this.#readName(node.name));
      const found = this.#byName.get(node.name);
      return found && (found.kind === 'marked' || isActedOn(path, found, context.flow))
        ? found
        : undefined;
    }
    const complaint = complaintIn(path);
    if (complaint)
      return clue(
        'refusal',
        'input validation',
        () => `it refuses input with ${context.code(complaint)}`,
      );
    const callee = calleeOf(node);
    if (callee) {
      const found = this.#readCall(node, callee);
      if (found?.strength === 'call' && found.kind === 'input validation' && onlyAsks(path))
        return undefined;
      const isGuard = found?.strength === 'call' && context.flow.outcomeOf(path) === 'refuses';
      const isDemand =
        found?.strength === 'call' &&
        /^(?:validate|verify|assert|ensure|enforce|require|check|authori[sz]e|authenticate)/.test(
          propertyName(callee) ?? dottedName(callee)!,
        );
      // Code that stops at an access check is guarded by it, which a validator's caller is not.
      if ((isGuard || isDemand) && /^(?:auth|access)/.test(found.kind))
        return { ...found, strength: 'act' };
      return isGuard ? { ...found, strength: 'guard' } : found;
    }
    const text = textIn(node)?.slice(0, MAX_TEXT_LENGTH);
    if (text && !isMessage(path))
      return clue('act', kindOfText(text), () => `it has the text ${quote(text)}`);
    if (node.type === 'MemberExpression' && /\breq(?:uest)?\.session$/.test(dottedName(node) ?? ''))
      return clue('data', 'authentication', () => "it uses a request's session");
    return undefined;
  }

  #readName(name: string): Clue | undefined {
    if (this.#overrides.removesName(name)) return undefined;
    const evidence = (): string => `it uses ${quote(name)}`;
    if (isErrorClass(name)) return undefined;
    return (
      clue('act', this.#overrides.addsName(name) ? 'marked' : undefined, evidence) ??
      clue('data', kindOfData(name), evidence) ??
      clue('hint', ambiguousKindOf(name), evidence)
    );
  }

  #readCall(call: Node, callee: Node): Clue | undefined {
    const last = propertyName(callee) ?? dottedName(callee);
    const name = dottedName(callee) ?? last;
    if (!name || !last || last === 'randomUUID' || this.#overrides.removesName(name))
      return undefined;
    // `Base.call(this)` only inherits.
    const specifier = (last !== 'call' && this.#imports.get(rootName(callee) ?? '')) || '';
    const evidence = (): string => `it calls ${quote(name)}`;
    return (
      clue('act', kindOfModule(specifier), () => `${evidence()} from ${quote(specifier)}`) ??
      clue('act', GLOBAL_APIS.find(([, pattern]) => pattern.test(name))?.[0], evidence) ??
      clue('act', startsProgram(call, name) ? 'shell command' : undefined, evidence) ??
      clue('act', isSanitizer(last) ? 'input validation' : undefined, evidence) ??
      clue('call', purposeOfName(last), evidence)
    );
  }
}
