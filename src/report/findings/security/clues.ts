// A clue is one syntax node that suggests security code, such as a call of `bcrypt.compare`.
import type { Node } from '@babel/types';
import type { Security, SecurityKind } from '../../../model/finding.ts';
import {
  dottedName,
  isCall,
  isComparison,
  propertyName,
  rootName,
} from '../../../analysis/nodes.ts';
import type { Path } from '../../../analysis/path.ts';
import { quote } from '../quote.ts';
import { statementOf } from '../structure.ts';
import type { SecurityOverrides } from './overrides.ts';
import {
  ambiguousKindOf,
  isAboutBadInput,
  kindOfData,
  kindOfModule,
  kindOfText,
  purposeOfName,
} from './vocabulary.ts';

/** The kinds of clue, strongest first. */
export const STRENGTHS = ['api', 'data', 'call', 'ambiguous', 'refusal'] as const;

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

function textIn(node: Node): string | undefined {
  if (node.type === 'StringLiteral') return node.value;
  if (node.type !== 'TemplateLiteral') return undefined;
  return node.quasis.map(({ value }) => value.raw).join('?');
}

/** Prose in an error message may well mention SQL or a header. */
function isMessage(path: Path): boolean {
  let { parent } = path;
  while (parent?.node.type === 'BinaryExpression') parent = parent.parent;
  const callee = parent && calleeOf(parent.node);
  return /Error$|^console\./.test((callee && dottedName(callee)) ?? '');
}

const isThrown = (path: Path): boolean => statementOf(path)?.node.type === 'ThrowStatement';

/** Whether a role is compared with a user's role such as "admin", and not with an ARIA role. */
function comparesRole(node: Node): boolean {
  if (!isComparison(node)) return false;
  const name = dottedName(node.left) ?? '';
  const value = textIn(node.right) ?? dottedName(node.right) ?? '';
  return (
    /\broles?$/i.test(name) && /user|member|account|session|admin|owner/i.test(`${name} ${value}`)
  );
}

export class ClueReader {
  readonly #imports: Map<string, string>;
  readonly #overrides: SecurityOverrides;
  readonly #byName = new Map<string, Clue | undefined>();

  constructor(imports: Map<string, string>, overrides: SecurityOverrides) {
    this.#imports = imports;
    this.#overrides = overrides;
  }

  read(path: Path): Clue | undefined {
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
      return this.#byName.get(node.name);
    }
    const callee = calleeOf(node);
    if (
      callee &&
      isThrown(path) &&
      /^(?:Invalid\w*|\w*Validation)(?:Error|Exception)$/.test(dottedName(callee) ?? '')
    )
      return clue('refusal', 'input validation', () => `it throws ${quote(dottedName(callee)!)}`);
    if (callee) return this.#readCall(callee);
    const text = textIn(node)?.slice(0, MAX_TEXT_LENGTH);
    if (text && !isMessage(path))
      return clue('data', kindOfText(text), () => `it has the text ${quote(text)}`);
    if (text && isAboutBadInput(text) && isThrown(path))
      return clue('refusal', 'input validation', () => `it refuses input with ${quote(text)}`);
    if (node.type === 'MemberExpression' && /\breq(?:uest)?\.session$/.test(dottedName(node) ?? ''))
      return clue('data', 'authentication', () => "it uses a request's session");
    if (comparesRole(node)) return clue('data', 'access control', () => "it checks a user's role");
    return undefined;
  }

  #readName(name: string): Clue | undefined {
    if (this.#overrides.removesName(name)) return undefined;
    const evidence = (): string => `it uses ${quote(name)}`;
    return (
      clue('api', this.#overrides.addsName(name) ? 'marked' : undefined, evidence) ??
      clue('data', kindOfData(name), evidence) ??
      clue('ambiguous', ambiguousKindOf(name), evidence)
    );
  }

  #readCall(callee: Node): Clue | undefined {
    const last = propertyName(callee) ?? dottedName(callee);
    const name = dottedName(callee) ?? last;
    if (!name || !last || last === 'randomUUID' || this.#overrides.removesName(name))
      return undefined;
    const specifier = this.#imports.get(rootName(callee) ?? '') ?? '';
    const evidence = (): string => `it calls ${quote(name)}`;
    return (
      clue('api', kindOfModule(specifier), () => `${evidence()} from ${quote(specifier)}`) ??
      clue('api', GLOBAL_APIS.find(([, pattern]) => pattern.test(name))?.[0], evidence) ??
      clue('call', purposeOfName(last), evidence)
    );
  }
}
