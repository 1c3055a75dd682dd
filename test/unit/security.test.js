import { expect, test } from 'vitest';
import { resultOf } from '../support/results.js';

/** The finding for the one mutant whose label, "original → replacement", starts so. */
function findingIn(source, start = '* → /', settings = {}) {
  const statusOf = ({ label }) => label.startsWith(start) && 'Survived';
  const { findings } = resultOf({ 'src/a.ts': source }, statusOf, settings);
  expect(findings).toHaveLength(1);
  return findings[0];
}
const inFunction = (body) => `async function f(a, b, c) { ${body} }`;

test.each([
  ['if (!user.isAdmin) return;', '!user.isAdmin → false', 'access control', 'isAdmin'],
  ['if (!user.isAdmin) throw c;', 'throw c;', 'access control', 'isAdmin'],
  ['if (post.authorId !== user.id) throw c;', '!== → ===', 'access control', 'authorId'],
  ["if (!['editor', 'admin'].includes(c.role)) return;", "'editor' →", 'access control', 'admin'],
  ['if (a > b) throw new ForbiddenException();', '> → >=', 'access control', 'Forbidden'],
  ['if (!c) return res.status(401).json(b);', '!c → false', 'authentication', '`401`'],
  ['if (!c) throw createUnauthorizedError();', '!c → false', 'authentication', 'Unauthorized'],
  ['if (!req.user) return;', '!req.user → false', 'authentication', '`req.user`'],
  ['a(); app.use(authenticationMiddleware);', 'app.use(', 'authentication', 'mounts'],
  ['return jwt.verify(a, b, { maxAge: 60 });', '60 →', 'authentication', '`jwt.verify`'],
  ['return token.expiresAt < now;', '< → <=', 'authentication', 'expiresAt'],
  ['res.cookie(a, b, { httpOnly: true });', 'true →', 'authentication', 'httpOnly'],
  ['return password.length >= 8;', '8 →', 'secrets', '`password.length`'],
  ['a(); delete user.passwordHash;', 'delete', 'secrets', 'passwordHash'],
  [
    'if (!(await bcrypt.compare(a, b))) return;',
    '!(await bcrypt.compare(a, b)) → false',
    'cryptography',
    'bcrypt',
  ],
  ['return randomBytes(a * b);', '* → /', 'cryptography', 'randomBytes'],
  ["if (c.split('/').includes('..')) return;", "'..' →", 'input validation', '..'],
  ['a(); validateInput(c);', 'validateInput', 'input validation', 'validateInput'],
  ['run(`SELECT a FROM t WHERE id = ${a * b}`);', '* → /', 'SQL', 'SELECT'],
  ['run(`select a from t where id = ${a}`);', '`select', 'SQL', 'select'],
  ["run('delete from users where id = ' + a * b);", '* → /', 'SQL', 'delete from'],
  ['execSync(`sleep ${a * b}`);', '* → /', 'shell command', 'execSync'],
])('P0: %s', (body, label, kind, evidence) => {
  expect(findingIn(inFunction(body), label)).toMatchObject({
    severity: 'P0',
    security: { kind, evidence: expect.stringContaining(evidence) },
  });
});

test.each([
  // A neighbouring line.
  ['app.use(loggerMiddleware); app.use(authenticationMiddleware);', 'app.use(logger'],
  ['check(password); x = a * b;', '* → /'],
  ['if (a > b && user.isAdmin) return;', '> → >='],
  // A word inside a longer name, or one with an everyday meaning.
  ['a(); registerAuthRoutes(app);', 'registerAuth'],
  ['if (showPassword) a();', 'showPassword → false'],
  ['if (author === c.login) a();', '=== → !=='],
  ['if (token.type === c || hashMap.has(b)) a();', '=== → !=='],
  ["if (message.role === 'user') a();", '=== → !=='],
  ["a(); router.get('/feed', requireAuth, b);", 'router.get'],
  // A harmless call of a package, or data that is only handed on.
  ['return z.string().max(a * b);', '* → /'],
  ['return pattern.exec(a * b);', '* → /'],
  ['send(password, a * b);', '* → /'],
  ['if (response.status === 401 && a > b) throw new UnauthorizedError();', '> → >='],
  ["if (!c) throw new UnauthorizedError('Log in first');", "'Log in first' →"],
  ['return `Select ${a * b} files from the list`;', '* → /'],
])('not P0: %s', (body, label) => {
  expect(findingIn(inFunction(body), label).severity).not.toBe('P0');
});

test('a check by its name is P0 as a whole if it is short, and else only where it decides', () => {
  const around = (name, code, lines) =>
    `function ${name}() {${'\nstep();'.repeat(lines)}\n${code}}`;
  const severityOf = (...args) => findingIn(around(...args)).severity;
  expect(severityOf('hasPermission', 'x = a * b;', 1)).toBe('P0');
  expect(severityOf('hasPermission', 'x = a * b;', 30)).toBe('P2');
  expect(severityOf('hasPermission', 'if (a * b) return;', 30)).toBe('P0');
  expect(severityOf('loginStreak', 'x = a * b;', 1)).toBe('P2');
});

test.each([
  ['function total() { x = a * b; }', { securityPaths: ['src'] }, 'P0'],
  ['function total() { x = a * b; }', { securityPaths: ['lib/**'] }, 'P2'],
  ['function login() { x = a * b; }', { securityPaths: ['**', '!**/a.ts'] }, 'P2'],
  ['function checkTenantId() { x = a * b; }', { securityNames: ['tenant'] }, 'P0'],
  ['function f(card) { x = card.card_number * b; }', { securityNames: ['cardNumber'] }, 'P0'],
  ['function lieutenant() { x = a * b; }', { securityNames: ['tenant'] }, 'P2'],
  ['function validateUrl() { x = a * b; }', { securityNames: ['!validateUrl'] }, 'P2'],
  ['function guess(secret) { x = secret === a * b; }', { securityNames: ['!secret'] }, 'P2'],
])('%s with %j is %s', (source, settings, severity) => {
  expect(findingIn(source, undefined, settings).severity).toBe(severity);
});
