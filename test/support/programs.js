// Generates small programs whose every step is visible through `log`.
import fc from 'fast-check';

const oneOf = (...choices) => fc.constantFrom(...choices);
/** A tagged template whose holes are arbitraries. */
const code = (parts, ...holes) =>
  fc.tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));

const variable = oneOf('a', 'b', 'c');
const leaf = fc.oneof(
  variable,
  oneOf(
    '0',
    '1',
    '2',
    'true',
    'false',
    'null',
    '""',
    '" x"',
    '[]',
    '[1, 2]',
    'o',
    'o.n',
    'o.loud',
    'o.list',
    'o?.none?.n',
    '/a+/',
  ),
);
const end = oneOf(';', ';\n', '\n', ' // note\n');

const { expression, statements } = fc.letrec((tie) => {
  const any = tie('expression');
  const operand = fc.oneof(leaf, code`(${any})`, code`log(${any})`);
  const binary = oneOf(
    '+',
    '-',
    '*',
    '/',
    '%',
    '<',
    '<=',
    '>',
    '>=',
    '==',
    '!==',
    '===',
    '&&',
    '||',
  );
  const block = code`{ ${tie('statements')} }`;
  return {
    expression: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'expression' },
      leaf,
      code`${operand} ${binary} ${operand}`,
      code`${operand} ${binary} ${operand} ${binary} ${operand}`,
      code`${operand} ${oneOf('??', '**')} ${operand}`,
      code`${oneOf('!', '-', '~', 'typeof ', '!!')}${operand}`,
      code`${operand} ? ${operand} : ${operand}`,
      code`${variable} ${oneOf('=', '+=', '*=', '||=', '??=')} ${operand}`,
      code`${variable}${oneOf('++', '--')}`,
      code`(${any})${oneOf('?.length', '.length', '?.trim?.().length', '?.[0]', '.slice(1)', '?.some?.(log)')}`,
      code`[${any}, ${any}]`,
      code`({ key: ${any} })`,
      code`\`t\${${any}}\``,
      code`((a) => (${any}))(${any})`,
      code`o.method(${any})`,
    ),
    statement: fc.oneof(
      { maxDepth: 2, depthIdentifier: 'statement' },
      code`log(${any})${end}`,
      code`${variable} = ${any}${end}`,
      code`!${operand} && log(${any})${end}`,
      code`if (${any}) ${fc.oneof(block, tie('statement'))}`,
      code`if (${any}) ${block} else ${fc.oneof(block, tie('statement'))}`,
      code`for (let i = 0; tick(), i < 2; i++) ${block}`,
      code`for (const each of [1, 2]) ${block}`,
      code`try ${block} catch ${oneOf('', '(e)')} ${block} ${fc.oneof(fc.constant(''), code`finally ${block}`)}`,
      code`switch (${any}) { case 1: ${tie('statements')} break; default: ${tie('statements')} }`,
      code`${oneOf('return', 'throw')} ${any}${end}`,
      code`log(function () ${block}())${end}`,
      code`start(async () => { log(await ${operand}); ${tie('statements')} })${end}`,
      code`var v = ${any}${end}`,
    ),
    statements: fc
      .array(tie('statement'), { minLength: 1, maxLength: 3 })
      .map((list) => list.join(' ')),
  };
});

// The frame is not mutated, so `tick` ends every loop and no rejection goes unhandled.
export const programs = code`// flipmut disable all
let ticks = 0; const tick = () => { if (ticks++ > 20) throw new RangeError() };
const start = (task) => task().then(log, log);
const o = { n: 1, list: [3], get loud() { return log(2) }, method(x) { return log([this === o, x]) } };
for (const [a, b] of [[1, 2], [0, null], [" y", [4]]]) try { log(f(a, b)) } catch (e) { log(e) }
function f(a, b, c = 1) {
// flipmut restore
${statements} return ${expression}
}`;
