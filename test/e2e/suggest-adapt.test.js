import { expect, test } from 'vitest';
import { createProject, onBothRunners } from '../support/project.js';
import { toolchains } from '../support/toolchains.js';

async function suggest(project, args = []) {
  const command = [
    'suggest',
    '--json',
    '--spot-checks=0',
    '--concurrency=1',
    '--budget=600',
    ...args,
  ];
  const { code, stdout, output } = await project.flipmut(command);
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}

const bank = {
  'src/bank.js': `const MAX_NOTE = 120;
export class Bank {
  constructor(accounts) { this.accounts = accounts; }
  async pay(amount, note) {
    if (note.length > MAX_NOTE) throw new RangeError('note too long');
    const { balance } = await this.accounts.find();
    if (balance >= amount) this.accounts.log('paid', new Date());
    return { paid: balance >= amount, currency: 'EUR' };
  }
}
export const fee = (total) => (total >= 50 ? 0 : 5);
`,
  'bank.test.js': `import { Bank, fee } from './src/bank.js';

describe('Bank', () => {
  let accounts, bank;
  beforeEach(() => {
    accounts = { find: $mock.fn().mockResolvedValue({ balance: 100 }), log: $mock.fn() };
    bank = new Bank(accounts);
  });

  it('pays', async () => {
    const payment = await bank.pay(30, 'rent');
    expect(payment.paid).toBe(true);
  });
});

it.each([
  [10, 5],
  [80, 0],
])('charges for %i a fee of %i', (total, expected) => {
  expect(fee(total)).toBe(expected);
});
`.replaceAll('\n', '\r\n'),
};

onBothRunners((toolchain) => {
  test('tests are adapted in place, and accepted one by one but never over a change', async () => {
    const project = createProject(toolchain, bank);
    const original = project.read('bank.test.js');
    const operators = '--operators=comparison-boundary,string-literal';
    const { proposals, left } = await suggest(project, [operators]);
    expect(project.read('bank.test.js')).toBe(original);
    expect(left).toEqual([]);
    expect(proposals.map(({ origin, title }) => `${origin}: ${title}`).toSorted()).toEqual([
      'assertion: pays',
      'variation: fee returns 0 when total is exactly 50',
      'variation: pay sets paid to true when amount equals balance',
      'variation: pay succeeds when note has exactly 120 characters',
    ]);

    const [first, ...others] = proposals;
    const accepted = await project.flipmut(['accept', first.id]);
    expect(accepted.stdout).toMatch(/^--- a\/bank\.test\.js\n\+\+\+ b\/bank\.test\.js\n@@ -\d/);
    const edited = project.read('bank.test.js');
    project.write({ 'bank.test.js': `${edited}// mine\r\n` });
    expect(await project.flipmut(['accept', '--all'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${others[0].id} is refused: bank.test.js has changed`),
    });
    expect(project.read('bank.test.js')).toBe(`${edited}// mine\r\n`);

    project.write({ 'bank.test.js': edited });
    expect(await project.flipmut(['accept', '--all'])).toMatchObject({ code: 0 });
    const final = project.read('bank.test.js');
    expect(final).not.toMatch(/[^\r]\n/);
    for (const line of [
      '  [10, 5],\r\n  [50, 0],',
      "    const payment = await bank.pay(30, 'a'.repeat(120));",
      "    expect(payment.currency).toBe('EUR');",
      "    expect(accounts.log).toHaveBeenCalledWith('paid', expect.any(Date));",
    ])
      expect(final).toContain(`\n${line}\r\n`);
    expect((await project.mutate([operators])).score).toBe(100);
  });
});

test('a new test has only what its case needs, and stands beside its like', async () => {
  const project = createProject(toolchains.vitest4, {
    'src/size.js': `const SIZE = /^\\d+kb$/;
export function parse({ size, unit }) {
  if (!SIZE.test(size)) throw new Error('bad size');
  return unit ? size.length : 0;
}
export const isLarge = (bytes) => bytes > 100;
`,
    'size.test.js': `import { isLarge, parse } from './src/size.js';

describe('good sizes', () => {
  it('parses', () => {
    expect(parse({ size: '1kb', unit: true })).toBe(3);
  });
});

describe('bad sizes', () => {
  it('throws on a word', () => {
    expect(() => parse({ size: 'big', unit: false })).toThrow('bad size');
  });
});

for (const row of [{ bytes: 5, large: false }]) {
  it(\`isLarge(\${row.bytes})\`, () => {
    expect(isLarge(row.bytes)).toBe(row.large);
  });
}
`,
  });
  const { left } = await suggest(project, ['--operators=comparison-boundary,regex']);
  expect(left).toEqual([]);
  await project.flipmut(['accept', '--all']);
  expect(project.read('size.test.js')).toMatchInlineSnapshot(`
    "import { isLarge, parse } from './src/size.js';

    describe('good sizes', () => {
      it('parses', () => {
        expect(parse({ size: '1kb', unit: true })).toBe(3);
      });

      it('parse returns 4 when size is "11kb"', () => {
        expect(parse({ size: '11kb', unit: true })).toBe(4);
      });
    });

    describe('bad sizes', () => {
      it('throws on a word', () => {
        expect(() => parse({ size: 'big', unit: false })).toThrow('bad size');
      });

      it('parse does not accept malformed forms of size', () => {
        expect(() => parse({ size: 'x1kb' })).toThrow('bad size');
        expect(() => parse({ size: '1kbx' })).toThrow('bad size');
      });
    });

    for (const row of [{ bytes: 5, large: false }, { bytes: 100, large: false }]) {
      it(\`isLarge(\${row.bytes})\`, () => {
        expect(isLarge(row.bytes)).toBe(row.large);
      });
    }
    "
  `);
});

test('what depends on chance is not asserted', async () => {
  const fields = [...'abcdefghijkl'].map((name) => `${name}: Math.random() < 0.95`);
  const project = createProject(toolchains.vitest4, {
    'src/roll.js': `export const roll = () => ({ ${fields.join(', ')}, sides: 6, isFair: 1 < 2 });\n`,
    'roll.test.js': `import { roll } from './src/roll.js';
test('rolls', () => {
  const result = roll();
  expect(result.sides).toBe(6);
});
`,
  });
  const { proposals } = await suggest(project, ['--operators=comparison']);
  expect(proposals.flatMap(({ test: text }) => text.match(/result\.\w+/g))).toEqual([
    'result.sides',
    'result.isFair',
  ]);
});

test('React and Vue components get assertions on what they render and emit', async () => {
  const files = {
    'src/Badge.jsx': `export const Badge = ({ count }) => <b className="badge">{count > 9 ? 'many' : count}</b>;\n`,
    'src/stepper.js': `import { h } from 'vue';
export const Stepper = {
  props: ['value'],
  emits: ['step'],
  setup: (props, { emit }) => () => h('button', { disabled: props.value >= 5, onClick: () => emit('step', props.value + 1) }),
};
`,
    'badge.test.jsx': `import { render } from '@testing-library/react';
import { Badge } from './src/Badge.jsx';

test('shows the count', () => {
  const { container } = render(<Badge count={3} />);
  expect(container.textContent).toBe('3');
});
`,
    'stepper.test.js': `import { createApp } from 'vue';
import { Stepper } from './src/stepper.js';

test('steps', () => {
  const onStep = vi.fn();
  createApp(Stepper, { value: 1, onStep }).mount(document.body);
  document.querySelector('button').click();
  expect(onStep).toHaveBeenCalled();
});
`,
  };
  const project = createProject(toolchains.vitest4, files, { dom: true });
  const { proposals, left } = await suggest(project, [
    '--operators=comparison-boundary,arithmetic-operator',
  ]);
  expect(left).toEqual([]);
  expect(proposals.map(({ test: text }) => text).toSorted()).toEqual([
    expect.stringMatching(/^test\('does not call onStep when value is exactly 5'[^]*value: 5/),
    `test('shows "9" when count is exactly 9', () => {
  const { container } = render(<Badge count={9} />);
  expect(container.querySelector('.badge').textContent).toBe('9');
});`,
    expect.stringMatching(/^test\('steps'[^]*expect\(onStep\)\.toHaveBeenCalledWith\(2\)/),
  ]);
});
