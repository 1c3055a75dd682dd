// The words, modules and texts that indicate security code.
import type { SecurityKind } from '../../../model/finding.ts';
import { anyOf, wordsOf } from './words.ts';

type Table = [SecurityKind, RegExp][];

const kindIn = (table: Table, text: string): SecurityKind | undefined =>
  table.find(([, pattern]) => pattern.test(text))?.[0];

const TOKEN = '(?:access|refresh|id|session|api|bearer|reset|security) tokens?';
const SECRET = anyOf(
  'passwords?|passwd|passphrase|secrets?|apikey',
  '(?:api|private|signing|encryption|access|master) keys?',
);
/** Every client of a service hands these on, so only a function that is named for them counts. */
const CREDENTIAL = anyOf('credentials?|creds', TOKEN);
const LOGIN = 'log(?:in|out)|sign ?(?:in|up|out)|log (?:in|out)';
const AUTHENTICATION = anyOf(
  'auth[n\\d]?|(?:un|re)?authenticat(?:e[ds]?|ion|or)|oauth\\d?|oidc|openid|saml|sso',
  'jw[tsek]s?|[th]?otp|mfa|2fa|bearer|[cx]srf|pkce|sasl|scram',
);
const ACCESS = anyOf(
  'authz|(?:un)?authori[sz](?:e[dr]?|ation)|permissions?|privileges?|rbac|acls?',
  'is (?:admin|superuser)|(?:require|ensure|assert) (?:admin|owner)',
  '(?:has|require|check|ensure|assert)(?: any| all)? roles?',
  '(?:can|has|check|grant|deny|revoke|validate|verify|assert|ensure|require)(?: \\w+)? access(?! token)|access (?:control|denied)',
  'allowed origins?|origin allowed|(?:allowed|trusted) (?:hosts?|ips?|dir(?:ectorie)?s)',
  'is (?:(?:black|white|allow|deny) ?listed|banned)|(?:is|check|assert|ensure|require) owner(?:ship)?',
);
const CRYPTOGRAPHY = anyOf(
  '(?:en|de)crypt(?:ed|ion|or)?|(?:de|en)?cipher(?:iv|text)?|hmac|pbkdf2?|hkdf|[bs]crypt|argon2',
  'sha ?(?:1|224|256|384|512)|aes\\d*|rsa|ecdsa|ecdh|ed25519|x509|chacha\\d*',
  '(?:constant time|timing safe|safe|secure) (?:equals?|compare)|(?:verify|check) signature',
  'derive (?:key|bits)|(?:generate|sign|verify) certificate|key ?pair|secure random',
);
const SANITIZING = anyOf(
  'saniti[sz](?:e[dr]?|ation)|xss|purify',
  '(?:escape|strip) (?:html|xml|tags|attr|attribute|reg ?exp?|css|js)|(?:html|xml) escape',
  '(?:escape|strip)(?: \\w+){1,2} html\\d?',
  '(?:is )?safe (?:url|path|redirect|html)|path traversal|ssrf',
);

/** Words that show a security purpose in the name of a function or class. */
const PURPOSES: Table = [
  ['SQL', anyOf('sql')],
  [
    'shell command',
    anyOf(
      'shell (?:escape|quote|command|args?)|(?:escape|quote) (?:shell|command|args?|arguments?)',
    ),
  ],
  ['cryptography', CRYPTOGRAPHY],
  ['access control', ACCESS],
  ['access control', anyOf('cors|csp|content security policy|rate limit(?:er)?')],
  ['authentication', AUTHENTICATION],
  [
    'authentication',
    anyOf(`(?:${LOGIN})(?:$| (?:user|with|by|as|via|handler|controller|service))|logged in`),
  ],
  [
    'authentication',
    anyOf('(?:verify|sign|revoke|issue) token|session (?:expiry|cookie)|serialize user'),
  ],
  ['secrets', SECRET],
  ['secrets', CREDENTIAL],
  ['secrets', anyOf('redact')],
  ['input validation', SANITIZING],
  [
    'input validation',
    anyOf('(?<!(?:before|after|on) )validat(?:e|or)|(?:is|assert|ensure) (?:in)?valid'),
  ],
];

/** Words that show sensitive data in any name that the code uses. */
const DATA: Table = [
  ['secrets', SECRET],
  ['cryptography', CRYPTOGRAPHY],
  ['access control', ACCESS],
  ['authentication', AUTHENTICATION],
  ['SQL', anyOf('sql')],
];

/** Words that have everyday meanings too, and so count only in a file that is about security. */
const AMBIGUOUS: Table = [
  ['secrets', CREDENTIAL],
  ['authentication', anyOf('tokens?|sessions?|claims?|nonce', LOGIN)],
  ['cryptography', anyOf('(?:un)?sign(?:ed)?|signature|verify|hash|digest|salt|iv')],
  ['access control', anyOf('grants?|allowed|den(?:y|ied)|(?:allow|deny|white|black)list')],
];

const LOOK_ALIKES = new RegExp(
  anyOf(
    'with credentials|secret internals|is valid element(?: type)?',
    '(?:show|hide|toggle) password|password (?:visible|visibility|label|placeholder|icon)',
    '(?:auth|password) (?:button|page|layout|icon|link|title)',
    'auth (?:errors?|token|provider|url|type)|(?:use|has) private key',
  ),
  'g',
);

const MODULES: Table = [
  ['shell command', /^(?:child_process|execa|shelljs|zx|cross-spawn|shell-quote|tinyexec)$/],
  ['SQL', /^(?:pg|pg-format|postgres|mysql2?|mssql|(?:better-)?sqlite3?|sqlstring|knex|slonik)$/],
  [
    'cryptography',
    /^(?:crypto(?:-js)?|bcrypt(?:js)?|argon2|tweetnacl|node-forge|elliptic|openpgp|(?:lib)?sodium.*|@noble\/.*|cookie-signature|keygrip|tsscmp)$/,
  ],
  [
    'authentication',
    /^(?:jsonwebtoken|jose|jw[sa]|jwt-.*|express-(?:jwt|session)|passport.*|next-auth|@auth0?\/.*|openid-client|otplib|speakeasy|basic-auth|csu?rf)$/,
  ],
  [
    'access control',
    /^(?:@casl\/.*|casbin|accesscontrol|cors|helmet|ipaddr\.js|express-rate-limit)$/,
  ],
  [
    'input validation',
    /^(?:zod|joi|@hapi\/joi|yup|valibot|ajv|superstruct|(?:class-|express-)?validator|(?:isomorphic-)?dompurify|sanitize-html|xss|escape-html)$/,
  ],
];

const TEXTS: Table = [
  ['SQL', /\b(?:SELECT\b[^]*\bFROM|INSERT INTO|UPDATE\b[^]*\bSET|DELETE FROM|ORDER BY)\b/],
  [
    'SQL',
    /\b(?:CREATE|DROP|ALTER|TRUNCATE) (?:TABLE|DATABASE|SCHEMA|(?:UNIQUE )?INDEX|VIEW|ROLE|USER)\b|^\s*WHERE\s/,
  ],
  [
    'SQL',
    /^\s*(?:select (?:\*|[\w.?]+(?:, ?[\w.?]+)*) from|insert into|delete from) \S+ ?(?:$|\(|where|values|join|order|limit)/,
  ],
  // In lower case, only more of its syntax tells a query from "select a file from the list".
  [
    'SQL',
    /^ ?(?=\(?(?:with \w+ as ?\( ?)?select .+ from )(?:select (?:distinct )?\*|.*(?:\b(?:count|sum|avg|min|max)\(|\b(?:where|on) \S+ ?(?:[=<>]|!=|in ?\(|is (?:not )?null|i?like )| (?:group|order) by ))/,
  ],
  ['SQL', /^\s*(?:update \S+ set |(?:create|drop|alter) table )/],
  ['authentication', /^(?:(?:proxy-)?authorization|www-authenticate|x-api-key|bearer \??)$/i],
  [
    'access control',
    /^(?:access-control-allow-[\w-]+|content-security-policy|strict-transport-security|x-frame-options|x-content-type-options|x-xss-protection|x-permitted-cross-domain-policies|referrer-policy|cross-origin-\w+-policy)$/i,
  ],
  ['shell command', /^'\\{1,2}''$|^'"'"'$/],
  ['input validation', /^(?:&lt;|&#(?:60|x3[cC]);|__proto__|javascript:)$/],
];

const inName =
  (table: Table) =>
  (name: string): SecurityKind | undefined =>
    kindIn(table, wordsOf(name).replace(LOOK_ALIKES, '-'));

export const purposeOfName = inName(PURPOSES);
export const purposeOfPath = inName([
  ...PURPOSES,
  ['access control', anyOf('security|access|polic(?:y|ies)|guards')],
  ['authentication', anyOf(LOGIN, 'passport')],
]);
export const kindOfData = inName(DATA);
export const ambiguousKindOf = inName(AMBIGUOUS);
export const isSanitizer = (name: string): boolean => SANITIZING.test(wordsOf(name));
export const isAboutBadInput = (message: string): boolean =>
  /\b(?:invalid|not valid|malformed|must (?:be|not|have|contain)|is required|missing|unsupported|allowed|forbidden|validation (?:error|exception)|bad request)\b/i.test(
    message,
  );
export const kindOfText = (text: string): SecurityKind | undefined =>
  kindIn(TEXTS, text.replace(/\s+/g, ' '));

export const kindOfModule = (specifier: string): SecurityKind | undefined =>
  kindIn(MODULES, /^(?:node:)?((?:@[^/]+\/)?[^/]+)/.exec(specifier)?.[1] ?? '');
