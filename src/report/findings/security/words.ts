// Every word that makes code security code. A name must match as a whole: `requireAuth` does, and
// `registerAuthRoutes` does not.
import type { SecurityKind } from '../../../model/finding.ts';

/** Names are written as lower-case words, and `a.b` as "a b". */
interface Row {
  kind: SecurityKind;
  /** Checks, which count wherever they are called, defined, set or decided by. */
  checks?: string[];
  /** Functions, which count only where they are called or defined. */
  acts?: string[];
  /** Values, which count only where they are compared or deleted. */
  data?: string[];
  /** The statuses, errors and messages that turn a caller away. */
  denials?: string[];
  /** Texts that count where they are compared with, passed or pieced together. */
  texts?: RegExp;
}

const CHECK = '(?:is|are|has|check|verify|validate|require|ensure|assert|enforce)';
const TEST = '(?:check|verify|validate|compare|is valid)';
const TOKEN = '(?:(?:access|refresh|auth|id|session|api|bearer|reset|csrf|jwt) token|jwt)';
const SECRET = '(?:(?:\\w+ )?(?:passwords?(?: hash)?|secret)|passphrase|(?:api|private) key)';
const RIGHT = '(?:admin|permissions?|roles?|scopes?|access|owner(?:ship)?|authori[sz](?:ed|ation))';
const INPUT = '(?:input|request|body|payload|email|url|path|host|origin|redirect|upload)';

const TABLE: Row[] = [
  {
    kind: 'authentication',
    checks: [
      `${CHECK} (?:user )?(?:auth|authenticated|authentication|logged in|login)(?: required)?`,
      `(?:auth|authentication|csrf) (?:middleware|guard|required)|authenticated`,
      `(?:verify|sign|revoke) token|${TEST} (?:${TOKEN}|session|otp)`,
      `is (?:${TOKEN}|token|session) (?:valid|expired)|(?:req|request) user|http only|same site`,
    ],
    acts: [
      'authenticate(?: user| request)?|log ?(?:in|out)|sign (?:in|out)',
      `jwt(?: service)? (?:sign|verify)(?: async)?|(?:create|generate|sign) ${TOKEN}|session (?:destroy|regenerate)`,
    ],
    data: [
      `${TOKEN}|otp|(?:token|session|payload|claims) (?:exp|expires(?: at)?)`,
      'locked until|(?:failed|login|failed login) attempts',
    ],
    denials: ['401|(?:create )?(?:unauthori[sz]ed|unauthenticated)(?: error| exception)?'],
    texts: /^(?:authorization|bearer ?)$/i,
  },
  {
    kind: 'access control',
    checks: [
      `(?:is|has|check|verify|require|ensure|assert)(?: any| all| user| super)? ${RIGHT}`,
      '(?:is )?authori[sz]ed(?: user)?|user admin|can (?:access|activate)|(?:role|admin) (?:middleware|guard)',
    ],
    acts: ['authori[sz]e(?: user| request)?|helmet|cors'],
    data: [
      'user (?:roles?|scopes?|permissions)|(?:owner|tenant|author|org|organi[sz]ation) id',
      'created by|roles? (?:super ?)?admin|allowed (?:origins|users|roles)',
    ],
    denials: ['403|(?:create )?forbidden(?: error| exception)?|(?:access|permission) denied'],
    texts: /^(?:admin|access-control-allow-\w+|content-security-policy)$/i,
  },
  {
    kind: 'secrets',
    checks: [`${TEST} (?:${SECRET}|credentials)|(?:is |are )?${SECRET} (?:valid|match(?:es|ing)?)`],
    acts: ['hash password|redact(?: secrets)?|mask secrets?'],
    data: [SECRET],
  },
  {
    kind: 'cryptography',
    checks: [`${TEST} (?:signature|hmac)|(?:timing safe|constant time) (?:equals?|compare)`],
    acts: [
      '(?:en|de)crypt(?: \\w+)?|(?:bcrypt|argon2|subtle) \\w+(?: sync)?|(?:pbkdf2|scrypt)(?: sync)?',
      'create (?:hmac|cipheriv|decipheriv)|random bytes|get random values',
    ],
    data: ['hmac|expected signature'],
  },
  {
    kind: 'input validation',
    checks: [`(?:validate|is (?:valid|safe|allowed)) (?:user )?${INPUT}`],
    acts: [`saniti[sz]e(?: html| file ?name| ${INPUT})?|escape (?:html|xml|sql|shell)|safe parse`],
    data: ['(?:allowed|trusted) (?:hosts|domains|protocols)'],
    texts: /^(?:\.\.|__proto__|javascript:|&lt;)$/,
  },
  {
    kind: 'SQL',
    acts: ['sql|(?:query|execute|where) raw(?: unsafe)?'],
    texts:
      /^\s*(?:select [^]+ from [^]+ where [^]*(?:=|like|in \()|insert into \S+ ?\(|update \S+ set |delete from \S+ where)/i,
  },
  {
    kind: 'shell command',
    acts: ['execa|(?:exec|exec file|spawn) sync|exec file|(?:cp|child process) (?:exec|spawn)'],
  },
];

/** `parseJWTHeader` becomes "parse jwt header". */
export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();

function lookUpIn(...columns: ('checks' | 'acts' | 'data' | 'denials')[]) {
  const rows = TABLE.map((row) => ({
    kind: row.kind,
    pattern: new RegExp(`^(?=.)(?:${columns.flatMap((column) => row[column] ?? []).join('|')})$`),
  }));
  return (name: string): SecurityKind | undefined => {
    const words = wordsOf(name);
    return rows.find(({ pattern }) => pattern.test(words))?.kind;
  };
}

export const kindOfCheck = lookUpIn('checks');
export const kindOfFunction = lookUpIn('checks', 'acts');
export const kindOfData = lookUpIn('data');
export const kindOfDenial = lookUpIn('denials');
export const kindOfText = (text: string): SecurityKind | undefined =>
  TABLE.find(({ texts }) => texts?.test(text.slice(0, 400)))?.kind;
