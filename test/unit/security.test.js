import { expect, test } from 'vitest';
import { resultOf } from '../support/results.js';

/** The finding for the one `*` in the source. */
function findingIn(source, { file = 'src/a.ts', ...settings } = {}) {
  const { findings } = resultOf(
    { [file]: source },
    ({ label }) => label === '* → /' && 'Survived',
    settings,
  );
  expect(findings).toHaveLength(1);
  return findings[0];
}

test.each([
  ['function authenticateUser() { x = a * b; }', 'authentication', '`authenticateUser`'],
  ['class JWTStrategy { run() { x = a * b; } }', 'authentication', '`JWTStrategy`'],
  ["app.post('/login', () => { x = a * b; });", 'authentication', '`/login`'],
  [
    "import jwt from 'jsonwebtoken'; function f() { jwt.sign(c, a * b); }",
    'authentication',
    '`jwt.sign` from `jsonwebtoken`',
  ],
  ["function f(user) { if (user.role === 'admin') x = a * b; }", 'access control', 'role'],
  ['const hasPermission = () => a * b;', 'access control', '`hasPermission`'],
  ['function isValidEmail() { x = a * b; }', 'input validation', '`isValidEmail`'],
  [
    'function sanitize() { return list.map((a) => { x = a * b; }); }',
    'input validation',
    '`sanitize`',
  ],
  ["import { z } from 'zod'; const age = z.number().max(a * b);", 'input validation', '`zod`'],
  [
    "const { randomBytes: bytes } = require('node:crypto'); const f = () => bytes(a * b);",
    'cryptography',
    '`bytes` from `node:crypto`',
  ],
  [
    'function f(id) { x = a * b; return db.run(`SELECT name FROM users WHERE id = ${id}`); }',
    'SQL',
    'SELECT name FROM users',
  ],
  ["function f(id) { return 'delete from users where id = ' + a * b; }", 'SQL', 'delete from'],
  [
    "import { exec } from 'child_process'; function f() { x = a * b; exec(x); }",
    'shell command',
    '`exec`',
  ],
  ['function f() { x = a * b; return process.env.STRIPE_API_KEY; }', 'secrets', '`STRIPE_API_KEY`'],
  ['function f(req) { x = a * b; delete req.session; }', 'authentication', 'session'],
  ['function f() { let sql = a * b; }', 'SQL', '`sql`'],
  [String.raw`const f = (s) => s.replace(/'/g, "'\\''") + a * b;`, 'shell command', 'text'],
  [
    "function f(a) { if (!a) throw Error('Invalid a'); if (a > 9) throw Error(a + ' must be small'); x = a * b; }",
    'input validation',
    'Invalid a',
  ],
  ['class Users { checkPassword() { x = a * b; } }', 'secrets', '`checkPassword`'],
  ...[
    ['if (post.authorId !== user.id) throw c;', 'access control', '`post.authorId !== user.id`'],
    ['const { id } = req.user; return String(post.owner) === id;', 'access control', 'whose data'],
    [
      'const mine = d.members.some((m) => m === viewer.id) || d.createdBy.equals(viewer.id); if (!mine) return;',
      'access control',
      'createdBy',
    ],
    ['if (row.orgId !== c.orgId) return null;', 'access control', '`row.orgId !== c.orgId`'],
    ['return rows.filter((row) => row.tenantId === tenantId);', 'access control', 'tenantId'],
    ['return db.notes.findMany({ where: { userId: ctx.user.id } });', 'access control', 'limits'],
    ["if (!['editor', 'admin'].includes(c.role)) return;", 'access control', 'role'],
    ['const { lang } = req.query; return /^\\w+$/.test(lang);', 'input validation', 'pattern'],
    [
      'if (!c) return res.status(400); if (d) throw errors.get("missing_name");',
      'input validation',
      '400',
    ],
    ['validateAccess(c);', 'access control', '`validateAccess`'],
    ["git(['apply', '--cached', c]);", 'shell command', '`git`'],
    ['if (!req.user) return;', 'authentication', '`!req.user`'],
    ['if (!c) res.status(403).end();', 'access control', '`403`'],
    ['if (!c) throw new errors.Unauthorized();', 'authentication', 'Unauthorized'],
    ['if (++c.failures >= 5) c.locked = true;', 'authentication', 'locks out'],
    ['return c.lockedUntil > now;', 'authentication', 'locks out'],
    ['return token.expiresAt < now;', 'authentication', 'life'],
    [
      'const full = path.resolve(top, c); if (!full.startsWith(top + sep)) throw d;',
      'input validation',
      'inside a folder',
    ],
    ["return !relative(top, c).startsWith('..');", 'input validation', 'inside a folder'],
    ["if (c.split('/').includes('..')) return;", 'input validation', 'inside a folder'],
    ['return ALLOWED.has(new URL(c).hostname);', 'input validation', 'let through'],
    ['return `<p>${escapeHtml(c)}</p>`;', 'input validation', '`escapeHtml`'],
    ['return c.replace(/[&<>]/g, d);', 'input validation', '`/[&<>]/g`'],
    ['return run(`select *\n  from (\n select a from t)`);', 'SQL', 'select'],
    ['return run(`\n select u.id as a\n from users u\n where u.id = ${c}`);', 'SQL', 'select'],
    ["if (!c) throw new Error('Unauthenticated');", 'authentication', 'denies'],
    ['element.innerHTML = c;', 'input validation', 'raw HTML'],
  ].map(([body, ...rest]) => [`function f() { x = a * b; ${body} }`, ...rest]),
  [
    'function mine(c) { if (c.ownerId !== me.id) throw d; } function f() { mine(a * b); }',
    'access control',
    'it calls `mine`, where it checks whose data it is',
  ],
  [
    'function validatePassword(c) { x = a * b; return c.length > 7; }',
    'secrets',
    '`validatePassword`',
  ],
  ['const MIN_PASSWORD_LENGTH = a * b;', 'secrets', '`MIN_PASSWORD_LENGTH`'],
])('P0: %s', (source, kind, evidence) => {
  expect(findingIn(source)).toMatchObject({
    severity: 'P0',
    security: { kind, evidence: expect.stringContaining(evidence) },
  });
});

test.each([
  'function formatAuthor(author, authority) { x = a * b; }',
  'function nextToken(tokens) { x = a * b; }',
  'class HashMap { get(key, hashMap, hash) { x = a * b; } }',
  'function invalidateQueries(query) { x = a * b; }',
  'function logInfo(sign, signal, design) { x = a * b; }',
  'function f(pattern) { pattern.exec(c); x = a * b; }',
  "function f(node) { if (node.role === 'button') x = a * b; }",
  "function f() { x = a * b; return 'Select an item from the list'; }",
  "function f() { x = a * b; return fetch(url, { credentials: 'include' }); }",
  "function f(a) { if (!a) throw Error('Invalid a'); x = a * b; }",
  'class AuthError extends Error { constructor(password) { x = a * b; } }',
  `function sanitize() { function skipSpace() { x = a * b; }${'\n'.repeat(60)}}`,
  'function f(showPassword) { x = a * b; }',
  "import { randomUUID } from 'node:crypto'; function f() { x = a * b; return randomUUID(); }",
  "import { createHmac } from 'node:crypto'; function f() { createHmac(); } function g() { x = a * b; }",
  "function routes() { app.post('/login', () => { check(password); }); app.get('/time', () => { x = a * b; }); }",
  'function render(options) { validateOptions(options); x = a * b; }',
  "function loginGreeting(user) { x = a * b; return user.name ? `Hello, ${user.name}` : 'Hello'; }",
  'function loginStreak(days) { x = a * b; }',
  "function passwordHint(password) { x = a * b; return 'Make it longer'; }",
  "function validateTitle(title) { x = a * b; return title.trim() !== '' && title.length <= 80; }",
  "function f(title) { if (!title) throw Error('Title is required'); if (title.length > 80) throw Error('It must be short'); x = a * b; }",
  "function explain(error: unknown) { x = a * b; return new Error('Unauthenticated. Set the key'); }",
  'class AuthService { constructor(secret) { x = a * b; } }',
  ...[
    "if (message.role === 'user') return 1;",
    "return userMessage.role === 'assistant';",
    "return post.authorId === user.id ? 'right' : 'left';",
    'return users.find((user) => user.id === order.userId);',
    'if (response.status === 401) { throw new UnauthorizedError(); }',
    "if (c.code === 'UNAUTHENTICATED') { throw new Error('Unauthenticated'); }",
    "console.error('Unauthenticated');",
    "return 'select a file from the list where it is shown';",
    'if (++attempts > 3) return;',
    'return find(req.auth, permissions);',
    'if (!isValidDelay(c)) return;',
    'if (locked) return; locked = true;',
    'return entry.expiresAt < now;',
    "return specifier.startsWith('../');",
    'return get(url, { accessToken });',
  ].map((body) => `function f() { x = a * b; ${body} }`),
])('not P0: %s', (source) => {
  expect(findingIn(source)).toEqual(expect.not.objectContaining({ security: expect.anything() }));
  expect(findingIn(source).severity).toBe('P2');
});

test('a word with an everyday meaning counts in a file about security', () => {
  const source = 'function isFresh(token) { x = token.age * b; }';
  expect(findingIn(source, { file: 'src/lexer/fresh.ts' }).severity).toBe('P2');
  expect(findingIn(source, { file: 'src/auth/fresh.ts' }).severity).toBe('P0');
});

test('one clue in a long function marks only its own statement', () => {
  const around = (code) => `function f() {\n${'step();\n'.repeat(60)}${code}\n}`;
  expect(findingIn(around('send(password, a * b);')).severity).toBe('P0');
  expect(findingIn(around('if (c.ownerId !== user.id) { throw a * b; }')).severity).toBe('P0');
  expect(findingIn(around('send(password); x = a * b;')).severity).toBe('P2');
});

test.each([
  ['function total() { x = a * b; }', { securityPaths: ['src'] }, 'P0'],
  ['function total() { x = a * b; }', { securityPaths: ['lib/**'] }, 'P2'],
  ['function login() { x = a * b; }', { securityPaths: ['**', '!**/a.ts'] }, 'P2'],
  ['function checkTenantId() { x = a * b; }', { securityNames: ['tenant'] }, 'P0'],
  ['function f(card) { x = card.card_number * b; }', { securityNames: ['cardNumber'] }, 'P0'],
  ['function lieutenant() { x = a * b; }', { securityNames: ['tenant'] }, 'P2'],
  ['function validateLayout() { x = a * b; }', { securityNames: ['!validateLayout'] }, 'P2'],
  ['function guess(secretWord) { x = a * b; }', { securityNames: ['!secretWord'] }, 'P2'],
])('%s with %j is %s', (source, settings, severity) => {
  expect(findingIn(source, settings).severity).toBe(severity);
});
