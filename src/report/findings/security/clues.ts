// A clue is one syntax node that suggests security code, such as a call of `bcrypt.compare`.
import type { Node } from '@babel/types';
import type { Security, SecurityKind } from '../../../model/finding.ts';
import { calleeName, dottedName, isCall, propertyName, rootName } from '../../../analysis/nodes.ts';
import { contains, type Path } from '../../../analysis/path.ts';
import { quote } from '../quote.ts';
import { statementOf } from '../structure.ts';
import type { Context } from './acts/act.ts';
import { ACTS } from './acts/index.ts';
import { textIn } from './flow.ts';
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

function calleeOf(node: Node): Node | undefined {
  if (isCall(node) || node.type === 'NewExpression') return node.callee;
  return node.type === 'TaggedTemplateExpression' ? node.tag : undefined;
}

/** Prose in an error message may well mention SQL or a header. */
function isMessage(path: Path): boolean {
  let { parent } = path;
  while (parent?.node.type === 'BinaryExpression') parent = parent.parent;
  const callee = parent && calleeOf(parent.node);
  return /Error$|^console\./.test((callee && dottedName(callee)) ?? '');
}

const isThrown = (path: Path): boolean => statementOf(path)?.node.type === 'ThrowStatement';

/** A name that is only declared or put into an object says nothing of what the code does. */
const isHandedOn = ({ key, parent }: Path): boolean =>
  /^(?:id|key|params)$/.test(key) || parent?.node.type === 'ObjectProperty';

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

/** A project's own `spawn` or `exec`, told from a game's or a pattern's by its command line. */
function startsProgram(call: Node, name: string): boolean {
  if (!isCall(call) || !/^(?:spawn|exec)(?:Async|Command)?$/.test(name)) return false;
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
      // The `credentials` option of `fetch` only says whether cookies go along.
      if (
        node.name === 'credentials' &&
        path.key === 'key' &&
        path.parent?.node.type === 'ObjectProperty' &&
        textIn(path.parent.node.value)
      )
        return undefined;
      if (!this.#byName.has(node.name)) this.#byName.set(node.name, this.#readName(node.name));
      const found = this.#byName.get(node.name);
      return found?.strength === 'hint' && isHandedOn(path) ? undefined : found;
    }
    const callee = calleeOf(node);
    if (
      callee &&
      isThrown(path) &&
      /^(?:Invalid\w*|\w*Validation)(?:Error|Exception)$/.test(dottedName(callee) ?? '')
    )
      return clue('refusal', 'input validation', () => `it throws ${quote(dottedName(callee)!)}`);
    if (callee) {
      const found = this.#readCall(node, callee);
      if (found?.strength === 'call' && found.kind === 'input validation' && onlyAsks(path))
        return undefined;
      const isGuard = found?.strength === 'call' && context.flow.outcomeOf(path) === 'refuses';
      return isGuard ? { ...found, strength: 'guard' } : found;
    }
    const text = textIn(node)?.slice(0, MAX_TEXT_LENGTH);
    if (text && !isMessage(path))
      return clue('act', kindOfText(text), () => `it has the text ${quote(text)}`);
    if (text && isAboutBadInput(text) && isThrown(path))
      return clue('refusal', 'input validation', () => `it refuses input with ${quote(text)}`);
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
