/** A project whose verdicts hang on a helper, a fixture, a snapshot, a variable and each other. */
export const shop = {
  'src/price.js': `import { round } from './round.js';
export const UNIT = "kg";
export function total(amount, count) {
  return round(amount * count);
}
export function label(name) {
  return name + "!";
}
`,
  'src/round.js': `export function round(value) {
  return Math.round(value);
}
export function isFree(value) {
  return value < 1;
}
`,
  'test/check.js': 'export const same = (actual, expected) => expect(actual).toBe(expected);\n',
  'test/order.json': '{ "amount": 3, "count": 2, "total": 6 }',
  'test/price.test.js': `import fs from 'node:fs'; import { same } from './check.js'; import * as price from '../src/price.js';
const order = JSON.parse(fs.readFileSync('test/order.json', 'utf8'));
test('total', () => { same(price.total(order.amount, order.count), order.total); });
`,
  'test/label.test.js': `import * as price from '../src/price.js';
test('label', () => { expect(price.label('a')).toMatch(process.env.SHOP_LABEL ?? 'a'); });
`,
};

export const SHOP_OPERATORS =
  '--operators=arithmetic,string-literal,comparison,comparison-boundary';

export const edit = (project, file, from, to) => {
  if (!project.read(file).includes(from)) throw new Error(`${file} has no ${from}`);
  project.write({ [file]: project.read(file).replace(from, to) });
};

/** The labels of the mutants that were not taken from an earlier run. */
export const judgedAnew = ({ mutants }) =>
  Object.keys(mutants).filter(
    (label) => !mutants[label].reused && mutants[label].status !== 'NoCoverage',
  );
