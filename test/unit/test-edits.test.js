import { expect, test } from 'vitest';
import { extensionOf } from '../../src/workspace/scope/test-edits.ts';

const BEFORE = `import { pay } from './pay.js';
describe('pay', () => {
  beforeEach(() => reset());
  it('one', () => { const paid = pay(1); expect(paid).toBe(1); });
  it('two', () => { expect(pay(2)).toBe(2); });
  /* last */
});
/* end */`;
const NEW = `it('new', () => { pay(3); });`;

function kindOf(from, to) {
  const extension = extensionOf('pay.test.js', BEFORE, BEFORE.replace(from, to));
  if (!extension) return 'may lose checks';
  return extension.isAppended ? 'appended' : [...extension.intact];
}

test.each([
  ['/* last */', NEW, 'appended'],
  [
    '/* end */',
    `describe('more', () => { let paid; beforeEach(() => spy()); ${NEW} });`,
    'appended',
  ],
  ['{ pay }', '{ pay, refund }', 'appended'],
  ['describe(', `const fixture = require('./fixture.json'); describe(`, 'appended'],
  [/\n/g, '\r\n', 'appended'],
  [`it('two'`, `${NEW} it('two'`, ['pay > one']],
  ['toBe(2);', 'toBe(2); expect(pay(4)).toBe(4);', ['pay > one']],
  ['expect(paid)', 'expect(paid).toBeDefined(); expect(paid)', []],
  ['/* last */', NEW.replace('it', 'it.only'), 'may lose checks'],
  ['/* last */', 'beforeEach((context) => context.skip());', 'may lose checks'],
  ['/* last */', 'const pay = (amount) => amount;', 'may lose checks'],
  ['/* end */', `vi.mock('./pay.js');`, 'may lose checks'],
  ['/* end */', `describe('more', () => { const spy = vi.spyOn(a, 'b'); });`, 'may lose checks'],
  ['expect(paid)', 'return; expect(paid)', 'may lose checks'],
  [`it('two'`, `it.skip('two'`, 'may lose checks'],
  [`it('two'`, `// it('two'`, 'may lose checks'],
  ['describe(', 'describe.skip(', 'may lose checks'],
  ['toBe(2)', 'toBeDefined()', 'may lose checks'],
  ['./pay.js', './fake.js', 'may lose checks'],
  ['/* end */', 'it(', 'may lose checks'],
])('%s → %s is %s', (from, to, expected) => {
  expect(kindOf(from, to)).toEqual(expected);
});

test('a snapshot file may gain entries, but not change one', () => {
  const before = '// Snapshot\n\nexports[`b 1`] = `1`;\n';
  const gained = before.replace('exports', 'exports[`a 1`] = `0`;\n\nexports');
  expect(extensionOf('a.snap', before, gained)?.isAppended).toBe(true);
  expect(extensionOf('a.snap', before, before.replace('= `1`', '= `2`'))).toBeUndefined();
});
